package io.evenkeel.spark.interop;

import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.spark.FutureAction;
import org.apache.spark.SparkException;
import org.apache.spark.rdd.AsyncRDDActions;
import org.apache.spark.rdd.RDD;
import org.apache.spark.unsafe.Platform;
import scala.util.Try;

/**
 * Runs the jobs that an operator needs before its own stage can start, and cancels them with their
 * query. AQE knows only the job of each stage. It cancels that under a lock which is held while the
 * stage is prepared, so a failed query would otherwise wait for these jobs to finish.
 */
public final class InternalJobs {
  private static final long POLL_INTERVAL_MILLIS = 50;

  private InternalJobs() {}

  public static <T> List<T> collect(RDD<T> rdd) {
    var job = new AsyncRDDActions<>(rdd, rdd.elementClassTag()).collectAsync();
    awaitJobs(List.of(job));
    return Scala.list(job.value().get().get());
  }

  /** Runs the map stages concurrently. */
  public static void runMapStages(List<Shuffle> shuffles) {
    awaitJobs(
        shuffles.stream()
            .filter(shuffle -> shuffle.mappers() > 0)
            .map(Shuffle::dependency)
            .map(dependency -> dependency.rdd().context().submitMapStage(dependency))
            .toList());
  }

  /** Cancels the remaining jobs if one fails, the query fails or the thread is interrupted. */
  private static void awaitJobs(List<? extends FutureAction<?>> jobs) {
    BlockingQueue<Try<?>> results = new LinkedBlockingQueue<>();
    try {
      jobs.forEach(job -> job.onComplete(results::add, Scala.SAME_THREAD));
      BooleanSupplier isAborted = QueryExecutions.createAbortCheck();
      for (int pendingCount = jobs.size(); pendingCount > 0; ) {
        Try<?> result = results.poll(POLL_INTERVAL_MILLIS, TimeUnit.MILLISECONDS);
        if (result != null) {
          // Throws the job's own exception, by whose type Spark reports the query's error.
          result.get();
          pendingCount--;
        } else if (isAborted.getAsBoolean()) {
          throw new SparkException("An internal job was cancelled because its query has failed.");
        }
      }
    } catch (InterruptedException | SparkException e) {
      Platform.throwException(e);
    } finally {
      jobs.stream().filter(job -> !job.isCompleted()).forEach(FutureAction::cancel);
    }
  }
}
