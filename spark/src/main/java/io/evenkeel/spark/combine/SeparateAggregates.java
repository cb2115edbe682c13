package io.evenkeel.spark.combine;

import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.engine.batch.Merge;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * Gives each function of an aggregate above a join a column of its own in the join's largest input,
 * and turns counts into sums, so that {@link CombineBeforeShuffle} can merge that input's rows. The
 * result is the same whether or not any are merged.
 *
 * <pre>
 * Aggregate count(*), min(t), max(t)        Aggregate coalesce(sum(n), 0), min(a), max(b)
 * +- Join                              =>   +- Join
 *    :- events                                 :- Project [..., 1 AS n, t AS a, t AS b]
 *    +- users                                  :  +- events
 *                                              +- users
 * </pre>
 */
public final class SeparateAggregates {
  private static final Literal ZERO = new Literal(0L, DataTypes.LongType);
  private static final Literal ONE = new Literal(1L, DataTypes.LongType);

  private final LogicalPlan input;
  private final List<NamedExpression> added = new ArrayList<>();

  private SeparateAggregates(LogicalPlan input) {
    this.input = input;
  }

  public static LogicalPlan apply(LogicalPlan plan, Settings settings) {
    if (!settings.applies(Setting.EARLY_AGGREGATE)
        || !settings.applies(Setting.HASH_JOIN)
        || plan.isStreaming()
        || !plan.conf().adaptiveExecutionEnabled()) {
      return plan;
    }
    return LogicalPlans.rewriteUp(
        plan, node -> node instanceof Aggregate aggregate ? rewrite(aggregate) : node);
  }

  private static LogicalPlan rewrite(Aggregate aggregate) {
    List<AggregateExpression> calls =
        Scala.list(aggregate.aggregateExpressions()).stream()
            .flatMap(column -> Plans.parts((Expression) column))
            .filter(AggregateExpression.class::isInstance)
            .map(AggregateExpression.class::cast)
            .toList();
    JoinPath path = JoinPath.toLargestInput(aggregate.child());
    SeparateAggregates rewrite = new SeparateAggregates(path.end());
    if (!path.isShuffled()
        || !calls.stream().allMatch(call -> rewrite.canMerge(call, path.isPadded()))
        || !needsSeparating(calls)) {
      return aggregate;
    }
    LogicalPlan separated = LogicalPlans.mapExpressions(aggregate, rewrite::separate);
    return LogicalPlans.mapChildren(separated, child -> path.carrying(rewrite.added));
  }

  private static boolean needsSeparating(List<AggregateExpression> calls) {
    List<Expression> arguments = calls.stream().map(SeparateAggregates::argumentOf).toList();
    return calls.stream().anyMatch(call -> call.aggregateFunction() instanceof Count)
        || arguments.stream().map(Expression::canonicalized).distinct().count() < arguments.size();
  }

  private boolean canMerge(AggregateExpression call, boolean padded) {
    AggregateFunction function = call.aggregateFunction();
    if (call.isDistinct() || !call.deterministic() || function.children().size() != 1) {
      return false;
    }
    Expression argument = argumentOf(call);
    if (function instanceof Count) {
      // A row of NULLs from an outer join counts for count(*), but has no weight.
      return isOwn(argument)
          || (argument instanceof Literal constant && constant.value() != null && !padded);
    }
    return Tolerance.kindOf(function)
        .filter(kind ->
            kind != Merge.Kind.SUM
                || (isOwn(argument) && Tolerance.largestOf(argument.dataType()) > 0))
        .isPresent();
  }

  private Expression separate(Expression expression) {
    if (!(expression instanceof AggregateExpression call)) {
      return Expressions.mapChildren(expression, this::separate);
    }
    Expression argument = argumentOf(call);
    if (call.aggregateFunction() instanceof Count) {
      Expression weight = argument.nullable() ? new If(new IsNull(argument), ZERO, ONE) : ONE;
      return new Coalesce(Scala.seq(List.of(Expressions.sumLike(call, add(weight)), ZERO)));
    }
    return isOwn(argument)
        ? Expressions.mapChildren(
            call,
            part ->
                part instanceof AggregateFunction
                    ? Expressions.mapChildren(part, same -> add(argument))
                    : part)
        : call;
  }

  /** The column as the aggregate sees it, where an outer join may have made it NULL. */
  private Attribute add(Expression value) {
    Alias column = LogicalPlans.alias(value, "_partial" + added.size());
    added.add(column);
    return column.toAttribute().withNullability(true);
  }

  private boolean isOwn(Expression argument) {
    return argument instanceof Attribute column && input.outputSet().contains(column);
  }

  private static Expression argumentOf(AggregateExpression call) {
    return call.aggregateFunction().children().head();
  }
}
