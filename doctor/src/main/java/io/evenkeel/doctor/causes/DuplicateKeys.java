package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.JoinType;
import io.evenkeel.doctor.run.JoinRun;
import java.util.List;
import java.util.Optional;

/**
 * An outer join that looks rows up in a smaller table, and returns more than it was given. With the
 * larger table on the inner side, one row to many is what the query means.
 */
final class DuplicateKeys {
  private DuplicateKeys() {}

  static Optional<Finding> find(JoinRun run) {
    Join join = run.join();
    Side kept = join.type() == JoinType.RIGHT_OUTER ? Side.RIGHT : Side.LEFT;
    long given = run.input(kept).totalRows().orElse(Long.MAX_VALUE);
    long lookedUp = run.input(kept.other()).totalRows().orElse(Long.MAX_VALUE);
    long output = run.outputRows().orElse(0);
    boolean isOuter = join.type() == JoinType.LEFT_OUTER || join.type() == JoinType.RIGHT_OUTER;
    if (!isOuter || join.leftKeys().isEmpty() || output <= given || lookedUp > given) {
      return Optional.empty();
    }
    String evidence =
        "%s rows went in on the %s and %s came out, so the %s side's key is not unique. Sums and counts after this join may be too high."
            .formatted(
                Units.count(given),
                Units.side(kept),
                Units.count(output),
                Units.side(kept.other()));
    double lost =
        (double) run.stage().ownMillis()
            * (double) (output - given)
            / (double) (output + given + lookedUp);
    Fix fix =
        SimpleFixes.withFrequentKeys(
            "Keep one row for each key on the %s side, or add the missing column to the condition. Either changes the result."
                .formatted(Units.side(kept.other())),
            join.input(kept.other()),
            join.keys(kept.other()));
    return Optional.of(
        Finding.of(Cause.DUPLICATE_KEYS, (long) lost, evidence, List.of(fix.saving(lost)))
            .with("inputRows", given)
            .with("outputRows", output));
  }
}
