package io.evenkeel.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.core.statistics.MapSummary;
import io.evenkeel.core.statistics.StatisticsMerger;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class SlicerTest {
  private static final Slice WHOLE = Slice.whole(PartitionRange.of(0));
  private static final long[] NO_KEYS = {};

  @Test
  void cutsBeforeAMapTaskThatHasRows() {
    assertThat(slicer(10, 10, 0, 0, 10, 10, 0).cut(2))
        .containsExactly(WHOLE.ofMappers(0, 4), WHOLE.ofMappers(4, Slice.LAST_MAPPER));
  }

  @Test
  void sharesOutALargeBlockWithTheFewRowsBeforeIt() {
    Slice large = WHOLE.ofMappers(0, 3);
    assertThat(slicer(1, 199, 0, 100).cut(3))
        .containsExactly(
            large.ofShare(new Share(0, 2, List.of())),
            large.ofShare(new Share(1, 2, List.of())),
            WHOLE.ofMappers(3, Slice.LAST_MAPPER));
  }

  @Test
  void readsEverythingEvenIfThereSeemToBeNoRows() {
    assertThat(slicer(0, 0).cut(2)).containsExactly(WHOLE);
  }

  @Test
  void coversEachMapTaskOnceWithAtMostTwiceTheSlicesAskedFor() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      long[] blocks =
          random.longs(1 + random.nextInt(40), 0, 12).map(bits -> (1L << bits) / 8).toArray();
      int parts = 1 + random.nextInt(20);
      List<Slice> slices = slicer(blocks).cut(parts);
      assertThat(slices).hasSizeLessThanOrEqualTo(2 * parts);
      int covered = 0;
      int share = 0;
      for (Slice slice : slices) {
        assertThat(slice.startMapper()).isEqualTo(covered);
        assertThat(slice.share().index()).isEqualTo(share);
        share = (share + 1) % slice.share().count();
        covered = share == 0 ? slice.endMapper() : covered;
      }
      assertThat(covered).isEqualTo(Slice.LAST_MAPPER);
    }
  }

  /** A visit to each map task for each cut would take minutes. */
  @Test
  @Timeout(30)
  void cutsOftenAmongAMillionMapTasks() {
    int mappers = 1_000_000;
    long[] rows = {10, 10};
    StatisticsMerger merger = new StatisticsMerger(mappers, rows.length);
    for (int mapper = 0; mapper < mappers; mapper++) {
      merger.add(new MapSummary(mapper, rows, rows, NO_KEYS, NO_KEYS));
    }
    JoinInput.Shuffled input = new JoinInput.Shuffled(merger.snapshot(), 0, true);
    for (int cut = 0; cut < 20_000; cut++) {
      assertThat(new Slicer(input, WHOLE, 1).cut(2).get(0).endMapper()).isEqualTo(mappers / 2);
    }
  }

  private static Slicer slicer(long... blocks) {
    return new Slicer(
        new JoinInput.Shuffled(ExchangeStatistics.ofStored(List.of(blocks), 8), 0, true), WHOLE, 8);
  }
}
