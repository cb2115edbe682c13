package io.evenkeel.cli.measure;

import io.evenkeel.cli.session.EmbeddedSpark;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;

/**
 * One run of a query.
 *
 * @param wallMillis from submitting the query to its result
 * @param driverMillis the part of that time in which no task ran
 */
public record Measurement<T>(
    T result, long wallMillis, long driverMillis, Joins joins, List<Stage> stages) {
  private record Timed<T>(T result, Duration wall) {}

  /** Measures {@code query}, which must be all that {@code spark} runs meanwhile. */
  public static <T> Measurement<T> of(EmbeddedSpark spark, Supplier<T> query) {
    Recorder recorder = new Recorder();
    Timed<T> timed =
        spark.withListener(
            recorder,
            () -> {
              long start = System.nanoTime();
              T result = query.get();
              return new Timed<>(result, Duration.ofNanos(System.nanoTime() - start));
            });
    return recorder.measurement(timed.result(), timed.wall().toMillis());
  }

  public <R> Measurement<R> withResult(R newResult) {
    return new Measurement<>(newResult, wallMillis, driverMillis, joins, stages);
  }

  public long shuffleBytes() {
    return stages.stream().mapToLong(Stage::shuffleBytesWritten).sum();
  }

  /** The length on a simulated cluster that runs the stages one after another. */
  public long replayMillis() {
    return stages.stream().mapToLong(Stage::replayMillis).sum();
  }
}
