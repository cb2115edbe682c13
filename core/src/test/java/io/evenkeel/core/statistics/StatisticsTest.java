package io.evenkeel.core.statistics;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.lang.management.ManagementFactory;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

class StatisticsTest {
  private static final long[] NO_KEYS = {};

  @Test
  void findsAFrequentKeyEvenIfItComesAtAFixedPeriod() {
    MapCounter counter = new MapCounter(0, 2);
    for (long row = 0; row < 2_000_000; row += counter.nextGap()) {
      counter.sample(row % 64 == 5 ? 1 : 2 + row);
    }
    StatisticsMerger merger = new StatisticsMerger(1, 2);
    merger.add(counter.summarize());
    assertThat(merger.snapshot().keyRows()).containsOnlyKeys(1L);
    assertThat(merger.snapshot().keyRows().get(1L))
        .isCloseTo(2_000_000L / 64, withinPercentage(20));
  }

  @Test
  void countsARetriedMapTaskOnce() {
    StatisticsMerger merger = new StatisticsMerger(1, 2);
    MapSummary summary =
        new MapSummary(0, new long[] {1L << 40, 127}, new long[] {128, 0}, NO_KEYS, NO_KEYS);
    merger.add(summary);
    merger.add(summary);
    ExchangeStatistics statistics = merger.snapshot();
    assertThat(
            new long[] {
              statistics.rows(0), statistics.rows(1), statistics.bytes(0), statistics.bytes(1)
            })
        .containsExactly(1L << 40, 127, 128, 0);
  }

  @Test
  void knowsWhichMapTaskWroteAHotBlockAmongThousandsOfPartitions() {
    StatisticsMerger merger = new StatisticsMerger(10, 4001);
    for (int mapper = 0; mapper < 10; mapper++) {
      long[] rows = new long[4001];
      Arrays.fill(rows, 10);
      rows[17] = mapper == 3 ? 5000 : 10;
      merger.add(new MapSummary(mapper, rows, rows, NO_KEYS, NO_KEYS));
    }
    RowsByMapper byMapper = merger.snapshot().rowsByMapper(17);
    assertThat(byMapper.of(3)).isCloseTo(5000, within(20.0));
    assertThat(byMapper.of(4)).isCloseTo(10, within(2.0));
  }

  @Test
  void laterSummariesDoNotChangeASnapshot() {
    long[] rows = {100, 0, 0, 0, 0, 0, 0, 0};
    StatisticsMerger merger = new StatisticsMerger(4, rows.length);
    for (int mapper = 3; mapper > 0; mapper--) {
      merger.add(new MapSummary(mapper, rows, rows, NO_KEYS, NO_KEYS));
    }
    ExchangeStatistics early = merger.snapshot();
    merger.add(new MapSummary(0, rows, rows, NO_KEYS, NO_KEYS));
    assertThat(early.rowsByMapper(0).between(0, 2)).isEqualTo(100);
    assertThat(merger.snapshot().rowsByMapper(0).between(0, 2)).isEqualTo(200);
  }

  @Test
  void aHundredThousandMapTasksByTenThousandPartitionsFitInLittleMemory() {
    long[] rows = new long[10_001];
    Arrays.fill(rows, 100);
    // More heavy blocks and frequent keys than are kept.
    Arrays.fill(rows, 0, 20, 100_000);
    long before = usedHeap();
    StatisticsMerger merger = new StatisticsMerger(100_000, 10_001);
    for (int mapper = 0; mapper < 100_000; mapper++) {
      merger.add(mapper, rows, rows, new long[] {mapper, -1}, new long[] {1000, 1000});
    }
    ExchangeStatistics statistics = merger.snapshot();
    assertThat(usedHeap() - before).isLessThan(24L << 20);
    assertThat(statistics.rows(9999)).isEqualTo(10_000_000);
    assertThat(merger.snapshot().keyRows()).containsKey(-1L);
  }

  private static long usedHeap() {
    ManagementFactory.getMemoryMXBean().gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
