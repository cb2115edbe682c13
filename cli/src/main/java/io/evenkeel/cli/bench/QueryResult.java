package io.evenkeel.cli.bench;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.evenkeel.cli.measure.Measurement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How every engine did on one query.
 *
 * @param expected the right answer, where it is known for the scale and seed
 */
record QueryResult(String query, @Nullable Answer expected, Map<Engine, Outcome> engines) {
  /** Each answer that differs from the expected one or, failing that, from the first given. */
  @JsonProperty
  List<String> mismatches() {
    List<String> mismatches = new ArrayList<>();
    Answer reference = expected;
    String source = "the suite expects";
    for (Map.Entry<Engine, Outcome> entry : engines.entrySet()) {
      String engine = entry.getKey().label();
      for (Answer answer :
          entry.getValue().runs().stream().map(Measurement::result).distinct().toList()) {
        if (reference == null) {
          reference = answer;
          source = engine + " gave";
        } else if (!answer.equals(reference)) {
          mismatches.add(
              "%s gave %s, but %s %s"
                  .formatted(engine, answer.describe(), source, reference.describe()));
        }
      }
    }
    return mismatches;
  }

  /** Whether there was anything to hold an answer against. */
  @JsonProperty
  boolean checked() {
    long finished = engines.values().stream().filter(outcome -> !outcome.runs().isEmpty()).count();
    return finished >= (expected == null ? 2 : 1);
  }

  @JsonProperty
  Map<Speedup, Double> speedups() {
    return Speedup.each(speedup -> speedup.of(engines));
  }

  Outcome evenkeel() {
    return Objects.requireNonNull(engines.get(Engine.EVENKEEL));
  }
}
