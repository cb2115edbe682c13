package io.evenkeel.spark.rules;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.join.JoinTactics;
import io.evenkeel.spark.report.Decisions;
import java.util.Optional;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;

/**
 * Replaces each join that {@link HideJoinOrder} chose, with its exchanges, and marks every other
 * join with the reason why it stays.
 *
 * <pre>
 * EvenkeelUnordered
 * +- SortMergeJoin              EvenkeelHashJoin
 *    :- Sort                    :- EvenkeelExchange
 *    :  +- Exchange        =>   :  +- EvenkeelPack
 *    +- Sort                    +- EvenkeelInput
 *       +- HashAggregate           +- EvenkeelPack
 *                                     +- HashAggregate
 * </pre>
 */
public final class ReplaceJoins {
  private ReplaceJoins() {}

  public static SparkPlan apply(SparkPlan plan, Settings settings) {
    boolean off = settings.get(Setting.MODE) == Mode.OFF;
    return Plans.rewriteUp(
        plan,
        node -> {
          if (node instanceof EvenkeelUnordered hidden) {
            return hidden.child() instanceof ShuffledJoin join && refusal(join, settings).isEmpty()
                ? replace(join, settings)
                : hidden.child();
          }
          return node instanceof BaseJoinExec join && !off
              ? Decisions.mark(node, reasonToKeep(join, settings))
              : node;
        });
  }

  /** Spark's own plan again, for when {@link #apply} has failed. */
  public static SparkPlan giveUp(SparkPlan plan) {
    return Plans.rewriteUp(
        plan,
        node ->
            node instanceof EvenkeelUnordered hidden
                ? hidden.child()
                : node instanceof BaseJoinExec
                    ? Decisions.mark(node, Reason.PLANNING_FAILED)
                    : node);
  }

  private static Optional<Reason> refusal(ShuffledJoin join, Settings settings) {
    return Refusals.byQuery(join, settings).or(() -> Refusals.byInputs(join));
  }

  private static Reason reasonToKeep(BaseJoinExec join, Settings settings) {
    if (join instanceof ShuffledJoin shuffled) {
      Optional<Reason> refusal =
          settings.get(Setting.MODE) == Mode.OBSERVE
              ? refusal(shuffled, settings).filter(reason -> reason != Reason.SPLIT_BY_SPARK)
              : refusal(shuffled, settings);
      return refusal.orElse(Reason.WOULD_HASH_JOIN);
    }
    // Nested loops have been marked already.
    return Decisions.markOf((SparkPlan) join).orElse(Reason.BROADCAST);
  }

  private static SparkPlan replace(ShuffledJoin join, Settings settings) {
    EquiJoin shape = EquiJoin.of(join);
    SparkPlan ours =
        new EvenkeelHashJoin(
            shape.leftKeys(),
            shape.rightKeys(),
            shape.type(),
            shape.condition(),
            JoinTactics.of(settings),
            null,
            JoinSides.convert(join, Side.LEFT),
            JoinSides.convert(join, Side.RIGHT));
    ours.copyTagsFrom((SparkPlan) join);
    return ours;
  }
}
