package io.evenkeel.spark.broadcast;

import io.evenkeel.spark.interop.JavaCollectedPlan;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.Iterator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * Its child's rows for the driver, or an error if they are too many bytes. Tasks then stop early.
 */
public final class BoundedRows extends JavaCollectedPlan {
  private static final long serialVersionUID = 1;

  static final String MEASURED_BYTES = "measuredSize";

  /** What a hash table adds to each row. */
  private static final int OVERHEAD_BYTES = 32;

  /** A task may bring this many times its share, which bounds what all bring together. */
  private static final int SHARES_PER_TASK = 4;

  /** Of many tasks, a few may have all the rows, so none is held to less than this part. */
  private static final int MAX_SHARES = 16;

  /** The rows were too many bytes. */
  static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  private final long maxBytes;
  private final SparkPlan child;

  public BoundedRows(long maxBytes, SparkPlan child) {
    super(maxBytes, child);
    this.maxBytes = maxBytes;
    this.child = child;
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics().addSize(sparkContext(), MEASURED_BYTES, "measured size");
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> rows = child.execute();
    long limit = maxBytes;
    long taskLimit =
        Math.min(
            limit,
            Math.max(
                limit / MAX_SHARES,
                SHARES_PER_TASK * limit / Math.max(1, rows.getNumPartitions())));
    SQLMetric measured = nodeMetrics().get(MEASURED_BYTES);
    return new MappedRdd<>(
        rows,
        InternalRow.class,
        (input, partition, task) ->
            new PullIterator<>(new Meter(input, taskLimit, limit, measured)));
  }

  /** One task. If it stops early, it reports more than the limit for all. */
  private static final class Meter implements PullIterator.Producer<InternalRow> {
    private final Iterator<InternalRow> input;
    private final long taskLimit;
    private final long limit;
    private final SQLMetric measured;
    private long bytes;

    Meter(Iterator<InternalRow> input, long taskLimit, long limit, SQLMetric measured) {
      this.input = input;
      this.taskLimit = taskLimit;
      this.limit = limit;
      this.measured = measured;
    }

    @Override
    public @Nullable InternalRow next() {
      UnsafeRow row = input.hasNext() ? (UnsafeRow) input.next() : null;
      bytes += row == null ? 0 : row.getSizeInBytes() + OVERHEAD_BYTES;
      if (row != null && bytes <= taskLimit) {
        return row;
      }
      measured.add(row == null ? bytes : limit + 1);
      return null;
    }
  }

  @Override
  protected void checkCollected() {
    if (nodeMetrics().get(MEASURED_BYTES).value() > maxBytes) {
      throw new TooLarge();
    }
  }
}
