package io.evenkeel.spark.interop;

import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import scala.Option;
import scala.concurrent.Future;
import scala.math.BigInt;

/** A broadcast exchange written in Java. AQE waits for it, and does not count it as a shuffle. */
public abstract class JavaBroadcastExchange extends JavaExchange implements BroadcastExchangeLike {
  private static final long serialVersionUID = 1;

  private final transient CompletableFuture<Broadcast<Object>> done = new CompletableFuture<>();
  private UUID runId = UUID.randomUUID();

  protected JavaBroadcastExchange(Object... constructorArguments) {
    super(constructorArguments);
  }

  /** Starts the work unless it has started. AQE does not look at the result, which may be null. */
  protected abstract CompletableFuture<Broadcast<Object>> start();

  /** The broadcast of one of Spark's exchanges, which is started for it. */
  protected static CompletableFuture<Broadcast<Object>> submit(BroadcastExchangeLike exchange) {
    return Scala.future(exchange.submitBroadcastJob());
  }

  protected static Statistics ofUnknownRows(long bytes) {
    return new Statistics(BigInt.apply(bytes), Option.empty(), Statistics.apply$default$3(), false);
  }

  /** What must be cancelled with this exchange. */
  protected abstract Optional<BroadcastExchangeLike> running();

  @Override
  public final Future<Broadcast<Object>> submitBroadcastJob() {

    var unused =
        start()
            .whenComplete((broadcast, error) -> {
              if (error == null) {
                done.complete(broadcast);
              } else {
                done.completeExceptionally(error);
              }
            });
    return completionFuture();
  }

  @Override
  public final String jobTag() {
    return running()
        .map(BroadcastExchangeLike::jobTag)
        .orElseGet(BroadcastExchangeLike.super::jobTag);
  }

  @Override
  public final Future<Broadcast<Object>> completionFuture() {
    return Scala.scalaFuture(done);
  }

  @Override
  public final java.util.concurrent.Future<Broadcast<Object>> relationFuture() {
    return start();
  }

  @Override
  public final UUID runId() {
    return runId;
  }

  @Override
  public final void
      org$apache$spark$sql$execution$exchange$BroadcastExchangeLike$_setter_$runId_$eq(UUID id) {
    runId = id;
  }
}
