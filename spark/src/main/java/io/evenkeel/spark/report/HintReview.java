package io.evenkeel.spark.report;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.spark.hints.Hints;
import io.evenkeel.spark.hints.SkewHint;
import io.evenkeel.spark.join.EvenkeelBroadcastJoin;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.JoinStrategyHint;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_HASH$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_MERGE$;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_REPLICATE_NL$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/** Says what became of a join's hints. */
final class HintReview {
  private static final Map<JoinStrategyHint, List<Class<?>>> OPERATORS =
      Map.of(
          BROADCAST$.MODULE$,
          List.of(
              BroadcastHashJoinExec.class,
              BroadcastNestedLoopJoinExec.class,
              EvenkeelBroadcastJoin.class,
              EvenkeelSearchJoin.class),
          SHUFFLE_MERGE$.MODULE$,
          List.of(SortMergeJoinExec.class),
          SHUFFLE_HASH$.MODULE$,
          List.of(ShuffledHashJoinExec.class, EvenkeelHashJoin.class),
          SHUFFLE_REPLICATE_NL$.MODULE$,
          List.of(CartesianProductExec.class));

  private HintReview() {}

  static Optional<Reason> of(
      SparkPlan join, List<Expression> leftKeys, List<Expression> rightKeys, Reason reason) {
    List<JoinStrategyHint> asked =
        OPERATORS.keySet().stream().filter(hint -> Hints.sideWith(join, hint).isPresent()).toList();
    if (!asked.isEmpty()
        && asked.stream()
            .noneMatch(hint -> OPERATORS.getOrDefault(hint, List.of()).contains(join.getClass()))) {
      return Optional.of(Reason.HINT_IMPOSSIBLE);
    }
    for (Side side : Side.values()) {
      Optional<SkewHint> skew = Hints.skew(join, side);
      if (skew.isPresent() && !skew.get().isOn(side.pick(leftKeys, rightKeys))) {
        return Optional.of(Reason.HINT_NOT_ON_KEY);
      }
    }
    boolean hinted =
        Hints.skew(join, Side.LEFT).isPresent() || Hints.skew(join, Side.RIGHT).isPresent();
    boolean undecided = join instanceof EvenkeelHashJoin hashed && hashed.layout().isEmpty();
    if (!hinted || undecided) {
      return Optional.empty();
    }
    boolean split = reason == Reason.SKEW_SPLIT || reason == Reason.BROADCAST_SPREAD;
    return Optional.of(split ? Reason.HINT_FOLLOWED : Reason.HINT_NOTHING_TO_SPLIT);
  }
}
