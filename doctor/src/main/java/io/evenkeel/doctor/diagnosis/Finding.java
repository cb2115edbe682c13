package io.evenkeel.doctor.diagnosis;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One reason why an operator was slow.
 *
 * @param evidence what the log shows, in a few sentences
 * @param figures the numbers in the evidence and checks, by name, for programs
 * @param fixes alternatives, the best first
 */
public record Finding(
    Cause cause,
    long lostMillis,
    String evidence,
    List<Check> checks,
    Map<String, Long> figures,
    List<Fix> fixes) {

  public static Finding of(Cause cause, long lostMillis, String evidence, List<Fix> fixes) {
    return new Finding(cause, lostMillis, evidence, List.of(), Map.of(), fixes);
  }

  public Finding with(String figure, long value) {
    Map<String, Long> all = new LinkedHashMap<>(figures);
    all.put(figure, value);
    return new Finding(cause, lostMillis, evidence, checks, all, fixes);
  }

  /** False for a split that no fix would better, which is reported only to say so. */
  public boolean needsAction() {
    return cause != Cause.ALREADY_SPLIT || !fixes.isEmpty();
  }

  public Optional<Gain> gain() {
    return fixes.stream().findFirst().flatMap(Fix::gain);
  }
}
