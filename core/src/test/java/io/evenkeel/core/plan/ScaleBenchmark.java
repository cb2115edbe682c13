package io.evenkeel.core.plan;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.core.statistics.MapSummary;
import io.evenkeel.core.statistics.RowsByMapper;
import io.evenkeel.core.statistics.StatisticsMerger;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs the driver's part of one join at sizes that no test can reach: 40% of the large side on one
 * key, and a tenth as many rows on the other. It runs only when it is named.
 */
class ScaleBenchmark {
  private static final long ROWS_PER_MAPPER = 2_000_000;
  private static final long BYTES_PER_ROW = 64;

  /** Of more map tasks only so many report, each for its neighbours too. */
  private static final int MAX_SUMMARIES = 16_000;

  private static final long HOT_KEY = KeyPrint.of(7, -1);

  private long mergeNanos;
  private int merged;

  @ParameterizedTest
  @CsvSource({"1, 1000", "1, 10000", "100, 1000", "100, 10000"})
  void plan(int terabytes, int slots) {
    int mappers = (int) (terabytes * 1e12 / (ROWS_PER_MAPPER * BYTES_PER_ROW));
    PlannerLimits limits = PlannerLimits.of(slots, new Settings(Map.of()));
    int partitions = new SavingsPlanner(limits).partitionsFor(terabytes * 1e12);
    long heap = usedHeap();
    JoinInput.Shuffled large = side(mappers, partitions, 0.4);
    double mergeMicros = mergeNanos / 1e3 / merged;
    JoinInput.Shuffled small = side(mappers / 10, partitions, 0);

    long start = System.nanoTime();
    JoinNode join =
        new JoinNode(
            JoinOutput.INNER, Residual.NONE, large, small, Optional.empty(), JoinHints.NONE);
    StagePlanner planner =
        new StagePlanner(
            join,
            partitions,
            limits,
            requests -> requests.stream().map(request -> Map.of(HOT_KEY, 1L)).toList());
    JoinLayout layout = planner.layOut(planner.refine(PartitionRange.eachOf(partitions))).get(join);
    double planMillis = (System.nanoTime() - start) / 1e6;
    double megabytes = (usedHeap() - heap) / 1e6;

    double longest =
        layout.tasks().stream()
            .mapToDouble(task -> rows(large, task.left()) + rows(small, task.right()))
            .max()
            .orElseThrow();
    assertThat(layout.splits()).isGreaterThan(100);
    System.out.printf(
        "| %d TB | %,d | %,d | %,d | %,d | %.0f MB | %.0f us | %.0f ms | %.1e | %.1f million |%n",
        terabytes,
        slots,
        mappers,
        partitions,
        layout.tasks().size(),
        megabytes,
        mergeMicros,
        planMillis,
        1.1 * mappers * partitions,
        longest / 1e6);
  }

  private JoinInput.Shuffled side(int mappers, int partitions, double hotShare) {
    int stride = Math.max(1, mappers / MAX_SUMMARIES);
    long hotRows = (long) (hotShare * ROWS_PER_MAPPER * stride);
    long[] rows = new long[partitions + 1];
    Arrays.fill(rows, 0, partitions, (ROWS_PER_MAPPER * stride - hotRows) / partitions);
    rows[KeyPrint.partition(HOT_KEY)] += hotRows;
    long[] bytes = Arrays.stream(rows).map(count -> count * BYTES_PER_ROW).toArray();
    long[] keys = hotRows == 0 ? new long[0] : new long[] {HOT_KEY};
    StatisticsMerger merger = new StatisticsMerger(mappers, partitions + 1);
    for (int mapper = 0; mapper < mappers; mapper += stride) {
      MapSummary summary = new MapSummary(mapper, rows, bytes, keys, new long[] {hotRows});
      long start = System.nanoTime();
      merger.add(summary);
      mergeNanos += System.nanoTime() - start;
      merged++;
    }
    return new JoinInput.Shuffled(merger.snapshot(), 0, true);
  }

  private static double rows(JoinInput.Shuffled input, Source source) {
    Source.Slice slice = (Source.Slice) source;
    RowsByMapper blocks = input.statistics().rowsByMapper(slice.eachPartition().toArray());
    return blocks.between(slice.startMapper(), Math.min(blocks.mappers(), slice.endMapper()))
        / slice.share().count();
  }

  private static long usedHeap() {
    System.gc();
    return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
  }
}
