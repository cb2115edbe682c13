package io.evenkeel.spark.rules;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.hints.Hints;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.JoinTypes;
import io.evenkeel.spark.output.JoinConsumers;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/** The reasons to leave one of Spark's joins alone. */
final class Refusals {
  private Refusals() {}

  /**
   * @param feature the switch for what would replace the join
   */
  static Optional<Reason> ofAnyJoin(SparkPlan join, Setting<Boolean> feature, Settings settings) {
    if (!settings.get(feature)) {
      return Optional.of(Reason.SWITCHED_OFF);
    }
    return Plans.isDeterministic(join) ? Optional.empty() : Optional.of(Reason.NON_DETERMINISTIC);
  }

  /** Those that can be seen before exchanges and sorts are added. */
  static Optional<Reason> byQuery(ShuffledJoin join, Settings settings) {
    SparkPlan node = (SparkPlan) join;
    Optional<Reason> general = ofAnyJoin(node, Setting.HASH_JOIN, settings);
    if (general.isPresent()) {
      return general;
    } else if (JoinTypes.outputOf(join.joinType()).isEmpty()) {
      return Optional.of(Reason.SINGLE_ROW_JOIN);
    } else if (!Expressions.areComparableByBytes(
        Scala.list(join.leftKeys()), Scala.list(join.rightKeys()))) {
      return Optional.of(Reason.KEY_TYPE);
    } else if (join instanceof SortMergeJoinExec
        && Hints.sideWith(node, SHUFFLE_MERGE$.MODULE$).isPresent()) {
      return Optional.of(Reason.HINTED);
    }
    return Optional.empty();
  }

  /** Those that show only once exchanges and sorts are added. */
  static Optional<Reason> byInputs(ShuffledJoin join) {
    List<SparkPlan> sides = List.of(join.left(), join.right());
    if (join instanceof SortMergeJoinExec && sides.stream().noneMatch(SortExec.class::isInstance)) {
      return Optional.of(Reason.ALREADY_SORTED);
    } else if (join.isSkewJoin()
        && !(JoinSides.isOurStage(join, Side.LEFT) && JoinSides.isOurStage(join, Side.RIGHT))) {
      return Optional.of(Reason.SPLIT_BY_SPARK);
    }
    return JoinConsumers.get((SparkPlan) join).findFallbackReason(sides);
  }
}
