package io.evenkeel.spark.hints;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.execution.SparkPlan;

/** Reads the hints of a physical join from the logical join that it was planned for. */
public final class Hints {
  private Hints() {}

  /** The first side that carries the hint. */
  public static Optional<Side> sideWith(SparkPlan join, JoinStrategyHint strategy) {
    return Stream.of(Side.values())
        .filter(
            side -> of(join, side).filter(hint -> hint.strategy().contains(strategy)).isPresent())
        .findFirst();
  }

  /** Whether the user, or AQE, has asked for or against a way to run the join. */
  public static boolean choosesStrategy(SparkPlan join) {
    return Stream.of(Side.values())
        .anyMatch(side -> of(join, side).filter(hint -> hint.strategy().isDefined()).isPresent());
  }

  /** The side that a {@code SHUFFLE_HASH} hint wants in the hash table, if it names only one. */
  public static Optional<Side> buildSide(SparkPlan join) {
    return sideWith(join, SHUFFLE_HASH$.MODULE$)
        .filter(side ->
            of(join, side.other())
                .filter(hint -> hint.strategy().contains(SHUFFLE_HASH$.MODULE$))
                .isEmpty());
  }

  public static Optional<SkewHint> skew(SparkPlan join, Side side) {
    return of(join, side).filter(SkewHint.class::isInstance).map(SkewHint.class::cast);
  }

  private static Optional<HintInfo> of(SparkPlan join, Side side) {
    return Plans.logicalLink(join).orElse(null) instanceof Join logical
        ? Scala.optional(side.pick(logical.hint().leftHint(), logical.hint().rightHint()))
        : Optional.empty();
  }
}
