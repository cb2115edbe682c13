package io.evenkeel.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.plan.WindowLayout.Part;
import io.evenkeel.core.statistics.ExchangeStatistics;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class WindowPlannerTest {
  private static final int MAPPERS = 8;

  @Test
  void cutsAHotPartitionIntoHalfSharesAndReadsEveryMapper() {
    WindowLayout layout = cut(32, 100, 6_400_000, 100_000, 100_000, 100_000, 100_000);
    assertThat(layout.parts()).extracting(Part::pieces).containsExactly(61, 1, 1, 1, 1);
    assertThat(layout.parts().get(0).sources())
        .extracting(source -> ((Source.Slice) source).startMapper())
        .containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
    assertThat(layout.copiedRows()).isEqualTo(6_400_000);
  }

  @Test
  void cutsNothingThatIsEvenOrSmallOrHasTwoSlots() {
    assertThat(cut(32, 100, 4_000_000, 4_000_000, 4_000_000).reason()).isEqualTo(Reason.WINDOW);
    assertThat(cut(32, 100, 400_000).reason()).isEqualTo(Reason.WINDOW);
    assertThat(cut(2, 100, 8_000_000).reason()).isEqualTo(Reason.WINDOW);
  }

  @Test
  void cutsAHugePartitionThoughAGrowingClusterReportsTwoSlots() {
    assertThat(cut(2, 100, 800_000_000).splits()).isEqualTo(50);
  }

  @Test
  void cutsFewerPiecesWhereTheirOutlinesAreLarge() {
    assertThat(cut(1000, 10, 800_000_000).splits()).isEqualTo(2000);
    assertThat(cut(1000, 40_000, 800_000_000).splits()).isBetween(20, 30);
  }

  private static WindowLayout cut(int slots, int outlineRows, long... rowsByPartition) {
    List<long[]> blocks =
        LongStream.of(rowsByPartition)
            .mapToObj(rows -> LongStream.generate(() -> rows / MAPPERS).limit(MAPPERS).toArray())
            .toList();
    JoinInput.Shuffled input =
        new JoinInput.Shuffled(ExchangeStatistics.ofStored(blocks, 32), 0, true);
    return new WindowPlanner(input, new PlannerLimits(slots, 50_000, 10_000))
        .cut(PartitionRange.eachOf(blocks.size()), WindowLayout.Ties.BY_ARRIVAL, outlineRows);
  }
}
