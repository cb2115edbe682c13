package io.evenkeel.doctor.history;

import static java.util.stream.Collectors.joining;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.decision.Reason;
import java.util.List;
import java.util.stream.Stream;

/**
 * One of Evenkeel's decisions, as its event has it. Reasons stay text, since a newer extension may
 * have written them.
 *
 * @param keyTypes the SQL type of each key, where the event has key values
 */
public record LoggedDecision(
    String operator,
    String joinType,
    String keys,
    String reason,
    String hintReason,
    List<String> savings,
    long splits,
    List<HotKey> hotKeys,
    List<String> keyTypes) {

  public boolean is(Reason expected) {
    return reason.equals(expected.name()) || hintReason.equals(expected.name());
  }

  public String describe() {
    String notes =
        Stream.concat(Stream.of(reason, hintReason), savings.stream())
            .filter(code -> !code.isEmpty())
            .map(LoggedDecision::explain)
            .collect(joining(" "));
    return splits > 0 ? notes + " Splits: " + splits + "." : notes;
  }

  private static String explain(String code) {
    return Stream.of(Reason.values())
        .filter(known -> known.name().equals(code))
        .map(known -> code + ". " + known.explanation())
        .findFirst()
        .orElse(code + ".");
  }
}
