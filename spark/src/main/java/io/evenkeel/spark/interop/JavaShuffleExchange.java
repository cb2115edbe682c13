package io.evenkeel.spark.interop;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.JobWaiter;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import scala.Option;
import scala.concurrent.Future;
import scala.concurrent.Future$;
import scala.math.BigInt;
import scala.runtime.BoxedUnit;

/** A shuffle exchange written in Java. */
public abstract class JavaShuffleExchange extends LineShuffleExchange {
  private static final long serialVersionUID = 1;

  private final transient CompletableFuture<Object> done = new CompletableFuture<>();

  protected JavaShuffleExchange(Object... constructorArguments) {
    super(constructorArguments);
  }

  protected abstract Shuffle shuffle();

  /** Turns the sizes of the partitions written into those of the partitions that Spark knows. */
  protected abstract long[] visibleSizes(long[] writtenSizes);

  protected abstract long rowCount();

  /** The size of the rows in Spark's own format, which its broadcast threshold is meant for. */
  protected abstract long rowFormatBytes();

  @Override
  public final int numMappers() {
    return shuffle().mappers();
  }

  @SuppressWarnings("MissingOverride") // Spark asks for it from 4.0 on.
  public final int shuffleId() {
    return shuffle().dependency().shuffleId();
  }

  @Override
  public final Option<Object> advisoryPartitionSize() {
    return Option.empty();
  }

  @Override
  public final Statistics runtimeStatistics() {
    return new Statistics(
        BigInt.apply(rowFormatBytes()),
        Option.apply(BigInt.apply(rowCount())),
        Statistics.apply$default$3(),
        false);
  }

  @Override
  public final Future<MapOutputStatistics> mapOutputStatisticsFuture() {
    Future<MapOutputStatistics> job =
        numMappers() == 0 ? Future$.MODULE$.successful(null) : submit();
    job.onComplete(done::complete, Scala.SAME_THREAD);
    return job;
  }

  /** Completes when the job has succeeded or failed. */
  final CompletableFuture<?> done() {
    return done;
  }

  /** Not a mapping of the context's own future, since Spark can cancel only an action. */
  private Future<MapOutputStatistics> submit() {
    SparkContext context = sparkContext();
    AtomicReference<MapOutputStatistics> visible = new AtomicReference<>();
    JobWaiter<?> job =
        context
            .dagScheduler()
            .submitMapStage(
                shuffle().dependency(),
                written -> {
                  visible.set(
                      new MapOutputStatistics(
                          written.shuffleId(), visibleSizes(written.bytesByPartitionId())));
                  return BoxedUnit.UNIT;
                },
                context.getCallSite(),
                context.getLocalProperties());
    return new SimpleFutureAction<>(job, visible::get);
  }
}
