package io.evenkeel.spark.rules;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.hints.Hints;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.JoinTactics;
import io.evenkeel.spark.join.JoinTypes;
import io.evenkeel.spark.join.LateColumns;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.output.JoinConsumers;
import io.evenkeel.spark.report.Decisions;
import io.evenkeel.spark.savings.PartitionCounts;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import io.evenkeel.spark.search.Method;
import io.evenkeel.spark.search.SearchTactics;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SHUFFLE_REPLICATE_NL$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;

/**
 * Replaces joins that test all pairs, and a NOT IN that would broadcast a large subquery, before
 * Spark adds a broadcast for them.
 *
 * <pre>
 * BroadcastNestedLoopJoin a.t BETWEEN b.from AND b.to        EvenkeelRangeJoin
 * :- Scan a                                             =>   :- EvenkeelInput ...
 * +- Scan b                                                  +- EvenkeelInput ...
 * </pre>
 */
public final class ReplaceNestedLoops {
  private final BaseJoinExec join;
  private final Join logical;
  private final Settings settings;
  private final PlannerLimits limits;

  private ReplaceNestedLoops(
      BaseJoinExec join, Join logical, Settings settings, PlannerLimits limits) {
    this.join = join;
    this.logical = logical;
    this.settings = settings;
    this.limits = limits;
  }

  public static SparkPlan apply(SparkPlan plan, Settings settings, PlannerLimits limits) {
    if (settings.get(Setting.MODE) == Mode.OFF || !plan.conf().adaptiveExecutionEnabled()) {
      return plan;
    }
    return Plans.rewriteUp(
        plan,
        node ->
            node instanceof BaseJoinExec join
                    && isCandidate(node)
                    && Plans.logicalLink(node).orElse(null) instanceof Join logical
                ? new ReplaceNestedLoops(join, logical, settings, limits).rewrite()
                : node);
  }

  private static boolean isCandidate(SparkPlan node) {
    boolean loops =
        node instanceof BroadcastNestedLoopJoinExec
            || node instanceof CartesianProductExec
            || (node instanceof BroadcastHashJoinExec hashed && hashed.isNullAwareAntiJoin());
    return loops
        && Plans.children(node).stream().noneMatch(BroadcastExchangeLike.class::isInstance);
  }

  private SparkPlan rewrite() {
    SparkPlan node = (SparkPlan) join;
    Optional<JoinOutput> output = JoinTypes.outputOf(join.joinType());
    if (output.isEmpty()) {
      return Decisions.mark(node, Reason.SINGLE_ROW_JOIN);
    }
    Expression condition = condition().orElse(null);
    Optional<Method> method =
        condition == null
            ? Optional.empty()
            : Method.of(
                output.get(), condition, Plans.output(join.left()), Plans.output(join.right()));
    if (condition == null || method.isEmpty()) {
      return Decisions.mark(node, Reason.ALL_PAIRS);
    }
    Optional<Reason> refusal =
        Refusals.ofAnyJoin(node, method.get().setting(), settings).or(() -> refusal(method.get()));
    if (refusal.isPresent() || settings.get(Setting.MODE) == Mode.OBSERVE) {
      return Decisions.mark(node, refusal.orElse(Reason.WOULD_SEARCH));
    }
    SearchTactics tactics =
        new SearchTactics(
            method.get(),
            smallSide(output.get()).orElse(null),
            LateColumns.streamedSideOf(node).orElse(null),
            PartitionCounts.forInputsOf(node, settings, limits),
            limits,
            JoinTactics.of(settings));
    SparkPlan ours =
        EvenkeelSearchJoin.over(join.joinType(), condition, tactics, join.left(), join.right());
    ours.copyTagsFrom(node);
    return ours;
  }

  /** Spark's null-aware join keeps only the keys of its condition. */
  private Optional<Expression> condition() {
    if (join instanceof BroadcastHashJoinExec) {
      Expression equal = new EqualTo(join.leftKeys().head(), join.rightKeys().head());
      return Optional.of(new Or(equal, new IsNull(equal)));
    }
    return Scala.optional(join.condition());
  }

  private Optional<Reason> refusal(Method method) {
    SparkPlan node = (SparkPlan) join;
    if (Hints.sideWith(node, SHUFFLE_REPLICATE_NL$.MODULE$).isPresent()
        || (method != Method.RANGE && Hints.sideWith(node, BROADCAST$.MODULE$).isPresent())) {
      return Optional.of(Reason.HINTED);
    }
    JoinConsumers consumers = JoinConsumers.get(node);
    Side streamed = Objects.requireNonNullElse(consumers.streamedSide(), Side.LEFT);
    Optional<Reason> observed = consumers.findFallbackReason(List.of(Plans.child(node, streamed)));
    if (observed.isPresent()) {
      return observed;
    }
    if (limits.reachesLimitSooner(
        consumers.rowLimit(),
        RowEstimates.of(input(streamed)),
        RowEstimates.of(input(streamed.other())))) {
      return Optional.of(Reason.UNDER_LIMIT);
    }
    // Spark's null-aware join compares bits, and so takes -0.0 and 0.0 for different keys.
    if (join instanceof BroadcastHashJoinExec
        && !Lineage.hasOneFormPerValue(join.leftKeys().head().dataType())) {
      return Optional.of(Reason.KEY_TYPE);
    }
    if (join instanceof BroadcastHashJoinExec) {
      return isSmall(Side.RIGHT) || isBroadcastAlready()
          ? Optional.of(Reason.BROADCAST)
          : Optional.empty();
    }
    return isBroadcastAlready()
            || limits.areFewPairs(RowEstimates.of(logical.left()), RowEstimates.of(logical.right()))
        ? Optional.of(Reason.FEW_PAIRS)
        : Optional.empty();
  }

  /** An earlier plan has left the join to Spark, and started its broadcast. */
  private boolean isBroadcastAlready() {
    return settings.get(Setting.MODE) == Mode.ON
        && (join.left() instanceof BroadcastQueryStageExec
            || join.right() instanceof BroadcastQueryStageExec);
  }

  private Optional<Side> smallSide(JoinOutput output) {
    return Hints.sideWith((SparkPlan) join, BROADCAST$.MODULE$)
        .or(() ->
            Stream.of(Side.values())
                .filter(side -> isSmall(side) && !output.judges(side))
                .min(Comparator.comparingDouble(side -> RowEstimates.of(input(side)))));
  }

  private boolean isSmall(Side side) {
    return input(side).stats().sizeInBytes().doubleValue()
        <= (double) logical.conf().autoBroadcastJoinThreshold();
  }

  private LogicalPlan input(Side side) {
    return side.pick(logical.left(), logical.right());
  }
}
