package io.evenkeel.spark.report;

import io.evenkeel.core.plan.Layout;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.memory.MemoryMetrics;
import org.apache.spark.SparkContext;

/** The SQL metrics of our joins and windows. */
public final class OperatorMetrics {
  public static final String OUTPUT_ROWS = "numOutputRows";
  public static final String SPILL_SIZE = "spillSize";
  private static final String PEAK_MEMORY = "peakMemory";
  private static final String SKEWED_PARTITIONS = "numSkewedPartitions";
  private static final String SPLITS = "numSkewedSplits";
  private static final String COPIED_ROWS = "numCopiedRows";

  private OperatorMetrics() {}

  public static Metrics ofMemory(SparkContext context) {
    return new Metrics()
        .addSize(context, SPILL_SIZE, "spill size")
        .addSize(context, PEAK_MEMORY, "peak memory");
  }

  public static Metrics create(SparkContext context) {
    return ofMemory(context)
        .addCount(context, OUTPUT_ROWS, "number of output rows")
        .addCount(context, SKEWED_PARTITIONS, "number of skewed partitions")
        .addCount(context, SPLITS, "number of skewed partition splits")
        .addCount(context, COPIED_ROWS, "number of copied rows");
  }

  public static void add(Metrics metrics, Layout layout) {
    metrics.get(SKEWED_PARTITIONS).add(layout.skewedPartitions());
    metrics.get(SPLITS).add(layout.splits());
    metrics.get(COPIED_ROWS).add(layout.copiedRows());
  }

  public static void postLayouts(Metrics metrics, SparkContext context) {
    metrics.post(context, SKEWED_PARTITIONS, SPLITS, COPIED_ROWS);
  }

  public static MemoryMetrics memoryOf(Metrics metrics) {
    return new MemoryMetrics(metrics.get(SPILL_SIZE), metrics.get(PEAK_MEMORY));
  }
}
