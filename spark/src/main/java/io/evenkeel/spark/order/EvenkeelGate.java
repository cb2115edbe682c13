package io.evenkeel.spark.order;

import io.evenkeel.spark.interop.JavaBroadcastExchange;
import io.evenkeel.spark.interop.Metrics;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;

/** A stage that runs no job, and ends when its {@link Turn} does. */
public final class EvenkeelGate extends JavaBroadcastExchange {
  private static final long serialVersionUID = 1;

  private final Turn turn;
  private final SparkPlan nothing;

  public EvenkeelGate(Turn turn, SparkPlan nothing) {
    super(turn, nothing);
    this.turn = turn;
    this.nothing = nothing;
  }

  @Override
  public SparkPlan child() {
    return nothing;
  }

  @Override
  protected CompletableFuture<Broadcast<Object>> start() {
    return turn.over();
  }

  @Override
  protected Optional<BroadcastExchangeLike> running() {
    return Optional.empty();
  }

  @Override
  public Statistics runtimeStatistics() {
    return ofUnknownRows(0);
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of();
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return nothing.execute();
  }
}
