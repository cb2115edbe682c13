package io.evenkeel.cli.bench;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.evenkeel.cli.measure.Measurement;
import io.evenkeel.cli.measure.Median;
import io.evenkeel.cli.measure.Stage;
import java.util.List;
import java.util.Objects;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * How one engine did on one query. The figures are null unless it finished.
 *
 * @param runs the measured runs, without the discarded one
 * @param output what the last run wrote, if the query writes a table
 */
@JsonIgnoreProperties(
    value = {"wallMillis", "replayMillis", "driverMillis", "shuffleBytes", "worstLoad"},
    allowGetters = true)
record Outcome(
    Status status,
    @Nullable String problem,
    List<Measurement<Answer>> runs,
    @Nullable OutputSize output) {
  enum Status {
    FINISHED,
    TIMED_OUT,
    FAILED
  }

  static Outcome finished(List<Measurement<Answer>> runs, @Nullable OutputSize output) {
    return new Outcome(Status.FINISHED, null, runs, output);
  }

  static Outcome timedOut(int seconds) {
    return new Outcome(Status.TIMED_OUT, "cancelled after " + seconds + " s", List.of(), null);
  }

  static Outcome failed(String cause) {
    return new Outcome(Status.FAILED, "failed: " + cause, List.of(), null);
  }

  @JsonProperty
  @Nullable Double wallMillis() {
    return median(Measurement::wallMillis);
  }

  @JsonProperty
  @Nullable Double replayMillis() {
    return median(Measurement::replayMillis);
  }

  @JsonProperty
  @Nullable Double driverMillis() {
    return median(Measurement::driverMillis);
  }

  @JsonProperty
  @Nullable Double shuffleBytes() {
    return median(Measurement::shuffleBytes);
  }

  /** The highest load of any stage in any run. */
  @JsonProperty
  @Nullable Double worstLoad() {
    return runs.stream()
        .flatMap(run -> run.stages().stream())
        .map(Stage::load)
        .filter(Objects::nonNull)
        .max(Double::compare)
        .orElse(null);
  }

  private @Nullable Double median(ToDoubleFunction<Measurement<Answer>> figure) {
    return runs.isEmpty() ? null : Median.of(runs, figure);
  }
}
