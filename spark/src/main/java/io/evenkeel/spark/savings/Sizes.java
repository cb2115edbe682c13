package io.evenkeel.spark.savings;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.SavingsPlanner.Size;
import io.evenkeel.spark.aggregate.EvenkeelAggregate;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.order.EvenkeelWait;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.metric.SQLMetric;

/** Guesses how many rows a plan gives, from what its finished stages have measured. */
public final class Sizes {
  private static final double FILTER_SHARE = 0.2;
  private static final double ROWS_PER_GROUP = 4;

  private final IdentityHashMap<SparkPlan, Optional<Size>> cache = new IdentityHashMap<>();

  /** Empty if the size of one of its tables is unknown. */
  public static Optional<Size> of(SparkPlan plan) {
    return new Sizes().estimate(plan);
  }

  /**
   * Like {@link #of}, but memoized for a rule that visits each join of a chain. An instance must
   * not outlive the rule's invocation, since estimates change as stages finish.
   */
  public Optional<Size> estimate(SparkPlan plan) {
    if (!cache.containsKey(plan)) {
      cache.put(plan, computeSize(plan));
    }
    return cache.get(plan);
  }

  private Optional<Size> computeSize(SparkPlan plan) {
    if (plan instanceof ExchangeQueryStageExec stage) {
      return stage.isMaterialized() ? measured(stage) : estimate(bodyOf(stage));
    }
    if (plan instanceof EvenkeelWait) {
      return estimate(plan.children().head());
    }
    if (plan.children().isEmpty()) {
      return RowEstimates.ofLeaf(plan).map(rows -> new Size(rows, 1));
    }
    List<Size> inputs =
        Plans.children(plan).stream().flatMap(child -> estimate(child).stream()).toList();
    return inputs.size() == plan.children().size()
        ? Optional.of(above(plan, inputs))
        : Optional.empty();
  }

  static SparkPlan bodyOf(ExchangeQueryStageExec stage) {
    return stage.plan() instanceof ReusedExchangeExec reused ? reused.child() : stage.plan();
  }

  private static Size above(SparkPlan node, List<Size> inputs) {
    Size first = inputs.get(0);
    if (node instanceof FilterExec filter
        && !Expressions.conjuncts(filter.condition()).stream()
            .allMatch(IsNotNull.class::isInstance)) {
      return scaled(first, FILTER_SHARE);
    }
    if (node instanceof BaseAggregateExec aggregate
        && aggregate.requiredChildDistributionExpressions().isEmpty()) {
      return new Size(
          aggregate.groupingExpressions().isEmpty() ? 1 : first.rows() / ROWS_PER_GROUP,
          first.share());
    }
    Optional<JoinOutput> join = EquiJoin.in(node).map(EquiJoin::output);
    if (join.isPresent()) {
      return joined(join.get(), first, inputs.get(1));
    }
    return new Size(
        inputs.stream().mapToDouble(Size::rows).sum(),
        inputs.stream().mapToDouble(Size::share).max().orElseThrow());
  }

  /** Takes each row of the larger table to refer to one row of the smaller. */
  private static Size joined(JoinOutput output, Size left, Size right) {
    boolean followsLeft =
        !output.emitsAllPairs() || left.rows() / left.share() >= right.rows() / right.share();
    Side followed = followsLeft ? Side.LEFT : Side.RIGHT;
    Size size = followed.pick(left, right);
    return output.emitsUnmatched(followed)
        ? size
        : scaled(size, followed.pick(right, left).share());
  }

  private static Optional<Size> measured(ExchangeQueryStageExec stage) {
    return RowEstimates.ofLeaf(stage)
        .map(rows -> new Size(rows, Math.min(1, (rows + 1) / (largestScan(stage) + 1))));
  }

  /** An aggregate's groups are counted as a table, since it has dropped none of its keys. */
  private static double largestScan(SparkPlan node) {
    if (node instanceof ExchangeQueryStageExec stage) {
      return largestScan(bodyOf(stage));
    }
    if (node.children().isEmpty()
        || node instanceof BaseAggregateExec
        || node instanceof EvenkeelAggregate) {
      return Scala.optional(node.metrics().get("numOutputRows"))
          .map(SQLMetric::value)
          .orElse(0L)
          .doubleValue();
    }
    return Plans.children(node).stream().mapToDouble(Sizes::largestScan).max().orElseThrow();
  }

  private static Size scaled(Size size, double share) {
    return new Size(size.rows() * share, size.share() * share);
  }
}
