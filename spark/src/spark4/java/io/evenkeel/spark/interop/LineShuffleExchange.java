package io.evenkeel.spark.interop;

import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.FutureAction;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.concurrent.Future;
import scala.concurrent.Promise;

/**
 * What Spark 4 asks of a shuffle exchange to start it.
 *
 * <p>The methods with mangled names are the private state of the Scala trait {@link
 * ShuffleExchangeLike}. Its lazy values become default methods that compute anew on each call, so
 * they are memoised here; otherwise AQE would wait on a promise that nobody completes.
 */
abstract class LineShuffleExchange extends JavaExchange implements ShuffleExchangeLike {
  private static final long serialVersionUID = 1;

  private final transient Promise<MapOutputStatistics> promise = Promise.apply();
  private transient AtomicReference<Option<FutureAction<MapOutputStatistics>>> futureAction =
      new AtomicReference<>(Option.empty());
  private transient java.util.concurrent.@Nullable Future<Object> trigger;
  private transient boolean cancelled;

  protected LineShuffleExchange(Object... constructorArguments) {
    super(constructorArguments);
  }

  @Override
  public final Future<MapOutputStatistics>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$completionFuture() {
    return promise.future();
  }

  @Override
  public final Promise<MapOutputStatistics>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$promise() {
    return promise;
  }

  @Override
  public final synchronized java.util.concurrent.Future<Object>
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$triggerFuture() {
    if (trigger == null) {
      trigger =
          ShuffleExchangeLike.super
              .org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$triggerFuture();
    }
    return trigger;
  }

  @Override
  public final AtomicReference<Option<FutureAction<MapOutputStatistics>>> futureAction() {
    return futureAction;
  }

  @Override
  public final void
      org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$_setter_$futureAction_$eq(
          AtomicReference<Option<FutureAction<MapOutputStatistics>>> action) {
    futureAction = action;
  }

  @Override
  public final boolean org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled() {
    return cancelled;
  }

  @Override
  public final void org$apache$spark$sql$execution$exchange$ShuffleExchangeLike$$isCancelled_$eq(
      boolean isCancelled) {
    cancelled = isCancelled;
  }
}
