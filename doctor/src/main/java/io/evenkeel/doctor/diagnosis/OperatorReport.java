package io.evenkeel.doctor.diagnosis;

import io.evenkeel.core.decision.HotKey;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * A join, or another operator with a finding.
 *
 * @param keys the columns that its keys read, which outlast a change of operator
 * @param planLine its index in the query's plan
 * @param findings the worst first
 */
public record OperatorReport(
    String title,
    String keys,
    int stageId,
    int planLine,
    Optional<Rows> joinRows,
    Forecast evenkeel,
    List<HotKey> hotKeys,
    List<Finding> findings,
    Optional<Picture> picture) {

  /** The stage of a join that never started. */
  public static final int NO_STAGE = -1;

  public record Rows(OptionalLong left, OptionalLong right, OptionalLong output) {}

  public boolean isJoin() {
    return joinRows.isPresent();
  }

  /** Findings overlap, since one fix often cures several, so their times are not added. */
  public long lostMillis() {
    return findings.stream().mapToLong(Finding::lostMillis).max().orElse(0);
  }

  /** Whether there is more to say than that it is healthy. */
  public boolean isNotable() {
    return !findings.isEmpty() || !hotKeys.isEmpty();
  }

  OperatorReport with(Optional<Picture> newPicture) {
    return new OperatorReport(
        title, keys, stageId, planLine, joinRows, evenkeel, hotKeys, findings, newPicture);
  }
}
