package io.evenkeel.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.plan.WindowLayout.Part;
import io.evenkeel.core.statistics.ExchangeStatistics;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StoredOutputPlannerTest {
  @Test
  void onlySplitRangesAreIsolated() {
    List<Part> parts =
        IntStream.range(0, 6).mapToObj(index -> new Part(List.of(), index == 2 ? 4 : 1)).toList();
    Layout layout = new WindowLayout(parts, WindowLayout.Ties.UNBROKEN, Reason.WINDOW_CUT, 0);
    assertThat(
            StoredOutputPlanner.isolateSplitRanges(
                List.of(new PartitionRange(0, 5), PartitionRange.of(5)),
                PartitionRange.eachOf(6),
                List.of(layout)))
        .containsExactly(
            new PartitionRange(0, 2),
            PartitionRange.of(2),
            new PartitionRange(3, 5),
            PartitionRange.of(5));
  }

  @Test
  void everyBlockIsAssignedOnce() {
    Random random = new Random(1);
    for (int round = 0; round < 200; round++) {
      List<long[]> blockRows =
          Stream.generate(() -> random.longs(6, 0, random.nextInt(5) == 0 ? 5000 : 2).toArray())
              .limit(12)
              .toList();
      List<Slice> slices =
          StoredOutputPlanner.assignBuckets(
              ExchangeStatistics.ofStored(blockRows, 8), 1 + random.nextInt(20));
      for (int block = 0; block < 13 * 6; block++) {
        int bucket = block / 6;
        int mapIndex = block % 6;
        assertThat(slices)
            .filteredOn(slice ->
                slice.contains(bucket)
                    && slice.startMapper() <= mapIndex
                    && mapIndex < slice.endMapper())
            .hasSize(1);
      }
    }
  }
}
