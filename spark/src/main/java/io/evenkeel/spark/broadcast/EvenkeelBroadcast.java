package io.evenkeel.spark.broadcast;

import io.evenkeel.spark.interop.JavaBroadcastExchange;
import io.evenkeel.spark.interop.Metrics;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastMode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;

/**
 * Spark's broadcast exchange, with a limit on what reaches the driver. Past the limit its stage
 * ends without a broadcast, and {@link GuardBroadcasts} shuffles the join instead. A consumer that
 * asks for the broadcast all the same gets it, whole, as it would without Evenkeel.
 */
public final class EvenkeelBroadcast extends JavaBroadcastExchange {
  private static final long serialVersionUID = 1;

  private final BroadcastMode mode;
  private final long maxBytes;
  private final SparkPlan child;
  private final BroadcastExchangeExec bounded;
  private final BroadcastExchangeExec whole;
  private volatile boolean tooLarge;

  public EvenkeelBroadcast(BroadcastMode mode, long maxBytes, SparkPlan child) {
    super(mode, maxBytes, child);
    this.mode = mode;
    this.maxBytes = maxBytes;
    this.child = child;
    bounded = new BroadcastExchangeExec(mode, new BoundedRows(maxBytes, child));
    whole = new BroadcastExchangeExec(mode, child);
  }

  /** Whether the node is a broadcast stage that has ended without a broadcast. */
  public static boolean isTooLarge(SparkPlan node) {
    return node instanceof BroadcastQueryStageExec stage
        && stage.broadcast() instanceof EvenkeelBroadcast ours
        && ours.tooLarge;
  }

  @Override
  public SparkPlan child() {
    return child;
  }

  @Override
  public Partitioning outputPartitioning() {
    return whole.outputPartitioning();
  }

  @Override
  public SparkPlan doCanonicalize() {
    return whole.canonicalized();
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(mode, "[plan_id=" + id() + "]");
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics().addAllOf(bounded).addAllOf(bounded.child());
  }

  @Override
  protected CompletableFuture<Broadcast<Object>> start() {
    return submit(bounded)
        .exceptionallyCompose(error -> {
          tooLarge = ExceptionUtils.indexOfType(error, BoundedRows.TooLarge.class) >= 0;
          return tooLarge
              ? CompletableFuture.completedFuture(null)
              : CompletableFuture.failedFuture(error);
        });
  }

  @Override
  protected Optional<BroadcastExchangeLike> running() {
    return Optional.of(bounded);
  }

  @Override
  public Statistics runtimeStatistics() {
    return tooLarge ? ofUnknownRows(maxBytes) : bounded.runtimeStatistics();
  }

  @Override
  public <T> Broadcast<T> doExecuteBroadcast() {
    return (tooLarge ? whole : bounded).executeBroadcast();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return whole.doExecute();
  }

  /** As in Spark's exchange: the figures of a finished broadcast are still needed for planning. */
  @Override
  public void resetMetrics() {}
}
