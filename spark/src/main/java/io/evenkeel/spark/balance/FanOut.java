package io.evenkeel.spark.balance;

import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Scala;
import java.util.HashSet;
import java.util.Iterator;
import java.util.Set;
import java.util.function.DoubleSupplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.HashedRelation;

/** Measures how often the keys of a finished broadcast repeat. */
final class FanOut implements DoubleSupplier {
  /** Bounds the driver's time on a large broadcast. */
  private static final long MAX_ROWS_COUNTED = 500_000;

  private final BroadcastHashJoinExec join;
  private double measured = Double.NaN;

  FanOut(BroadcastHashJoinExec join) {
    this.join = join;
  }

  @Override
  public double getAsDouble() {
    if (Double.isNaN(measured)) {
      measured = measure();
    }
    return measured;
  }

  /**
   * The partners of the average row, if the streamed keys are as frequent as the broadcast ones.
   * Keys that are frequent on one side of a join tend to be so on the other.
   */
  private double measure() {
    if (!(Pipelines.broadcast(join).executeBroadcast().value() instanceof HashedRelation shared)
        || shared.keyIsUnique()) {
      return 1;
    }
    HashedRelation relation = shared.asReadOnlyCopy();
    // One kind of relation lists a key once, and the other once for each of its rows.
    Set<Integer> seen = new HashSet<>();
    long rows = 0;
    double pairs = 0;
    Iterator<InternalRow> keys = Scala.iterator(relation.keys());
    while (keys.hasNext() && rows < MAX_ROWS_COUNTED) {
      InternalRow key = keys.next();
      var partners = seen.add(key.hashCode()) ? relation.get(key) : null;
      long count = partners == null ? 0 : partners.size();
      rows += count;
      pairs += (double) count * (double) count;
    }
    return streamHasNoFrequentKey()
        ? (double) rows / Math.max(1, seen.size())
        : pairs / (double) Math.max(1, rows);
  }

  /** Known where AQE chose the broadcast after one of our exchanges had shuffled the stream. */
  private boolean streamHasNoFrequentKey() {
    SparkPlan stream = Pipelines.streamed(join).get(0);
    SparkPlan read = stream instanceof AQEShuffleReadExec reader ? reader.child() : stream;
    return read instanceof ShuffleQueryStageExec stage
        && stage.shuffle() instanceof EvenkeelExchange exchange
        && exchange.batches().statistics().keyRows().isEmpty();
  }
}
