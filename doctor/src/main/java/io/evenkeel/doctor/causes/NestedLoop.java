package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.NestedLoopRewrites;
import io.evenkeel.doctor.plan.ConditionShape;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.run.JoinRun;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/** A join without equal keys, which tests every pair of rows to keep a few. */
final class NestedLoop {
  /** A loop that keeps more of its pairs than this would gain little from avoiding the rest. */
  private static final double MOST_KEPT = 0.1;

  /** What a rewrite leaves of the time: the scans, its own joins and the query's other work. */
  private static final double REMAINING_SHARE = 0.15;

  private NestedLoop() {}

  /** Empty where a side has not been counted to its end. */
  static OptionalLong pairs(JoinRun run) {
    OptionalLong left = run.input(Side.LEFT).totalRows();
    OptionalLong right = run.input(Side.RIGHT).totalRows();
    if (left.isEmpty() || right.isEmpty()) {
      return OptionalLong.empty();
    }
    // A cartesian product computes each partition of one side for each partition of the other.
    boolean countedInEachTask =
        run.join().broadcastSide().isEmpty()
            && Stream.of(Side.values()).allMatch(side -> run.input(side).shuffle().isEmpty());
    double pairs = (double) left.getAsLong() * (double) right.getAsLong();
    return OptionalLong.of((long) (countedInEachTask ? pairs / run.stage().size() : pairs));
  }

  static Optional<Finding> find(JoinRun run) {
    Join join = run.join();
    OptionalLong pairs = pairs(run);
    double kept =
        pairs.isEmpty() ? 0 : (double) run.output().sum() / (double) Math.max(1, pairs.getAsLong());
    if (!join.testsAllPairs()
        || join.condition().isEmpty()
        || kept > MOST_KEPT
        || Forecasts.hasFewPairs(run)) {
      return Optional.empty();
    }
    String evidence =
        "The condition has no equality that every match must meet, so Spark tests %s. %s"
            .formatted(
                pairs.isEmpty()
                    ? "every pair"
                    : "up to %s pairs to keep %s rows"
                        .formatted(Units.count(pairs), Units.count(run.output().sum())),
                join.broadcastSide().isPresent()
                    ? "A broadcast, hinted or not, only brings the pairs together."
                    : "A broadcast hint would not change that.");
    long lost = (long) ((1 - kept) * (double) run.stage().ownMillis());
    ConditionShape shape = ConditionShape.of(join);
    Fix fix = NestedLoopRewrites.of(join, shape).orElseGet(() -> Fix.advice(advice(shape)));
    Finding finding =
        Finding.of(
            Cause.NESTED_LOOP,
            lost,
            evidence,
            List.of(fix.saving((1 - REMAINING_SHARE) * (double) lost)));
    return Optional.of(pairs.isEmpty() ? finding : finding.with("pairs", pairs.getAsLong()));
  }

  private static String advice(ConditionShape shape) {
    if (shape instanceof ConditionShape.NotIn) {
      return "If neither side's columns can be NULL, write NOT EXISTS in place of NOT IN. With NULLs the two differ.";
    }
    return shape instanceof ConditionShape.Opaque
        ? "Add an equality that every matching pair meets, such as a prefix, a day or a grid cell."
        : "Run the job with Evenkeel, or add an equality that every matching pair meets, such as the day.";
  }
}
