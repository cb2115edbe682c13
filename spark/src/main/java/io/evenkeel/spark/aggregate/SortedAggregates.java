package io.evenkeel.spark.aggregate;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.plan.SavingsPlanner;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.engine.batch.Merge;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Aggregates;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Line;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.report.Decisions;
import io.evenkeel.spark.savings.Sizes;
import io.evenkeel.spark.window.WindowBuilder;
import io.evenkeel.spark.window.WindowRecipe;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.MaxMinBy;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.ObjectHashAggregateExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Computes percentiles, sets and modes from each group's sorted values, where Spark would merge all
 * of a group's values in one hash table. Spark's own aggregate then only picks from them.
 *
 * <pre>
 * ObjectHashAggregate median(x)        HashAggregate between(min(lower), min(higher))
 * +- Exchange                          +- HashAggregate, partial
 *    +- ObjectHashAggregate       =>      +- Project [x if its count reaches the middle, ...]
 *                                            +- EvenkeelWindow [running count, count]
 *                                               +- EvenkeelExchange
 *                                                  +- Project [key, x, 1]
 * </pre>
 *
 * <p>Rows with the same key and value are merged before the shuffle: by the exchange, or by a hash
 * aggregate if there are other functions to begin.
 */
public final class SortedAggregates {
  private static final TreeNodeTag<Boolean> COUNTS_VALUES =
      new TreeNodeTag<>("evenkeel_counts_values");

  /** The sort would change which row these find. */
  private static final List<Class<?>> SEE_ORDER = List.of(First.class, Last.class, MaxMinBy.class);

  private final ObjectHashAggregateExec last;
  private final ShuffleExchangeExec exchange;
  private final ObjectHashAggregateExec first;
  private final List<AggregateExpression> byValue;
  private final List<AggregateExpression> others;

  private SortedAggregates(
      ObjectHashAggregateExec last, ShuffleExchangeExec exchange, ObjectHashAggregateExec first) {
    this.last = last;
    this.exchange = exchange;
    this.first = first;
    List<AggregateExpression> calls = Scala.list(first.aggregateExpressions());
    byValue = calls.stream().filter(ValueFunctions::needsAllValues).toList();
    others = calls.stream().filter(call -> !ValueFunctions.needsAllValues(call)).toList();
  }

  public static SparkPlan apply(SparkPlan plan, Settings settings, SavingsPlanner planner) {
    if (settings.get(Setting.MODE) == Mode.OFF) {
      return plan;
    }
    return Plans.rewriteUp(
        plan,
        node ->
            node instanceof ObjectHashAggregateExec last
                    && last.child() instanceof ShuffleExchangeExec exchange
                    && exchange.child() instanceof ObjectHashAggregateExec first
                    && Scala.list(last.aggregateExpressions()).stream()
                        .anyMatch(ValueFunctions::needsAllValues)
                ? new SortedAggregates(last, exchange, first).rewrite(settings, planner)
                : node);
  }

  /** Whether the node is the one that this rule puts on an aggregate's input. */
  public static boolean countsValues(SparkPlan node) {
    return node.getTagValue(COUNTS_VALUES).isDefined();
  }

  private SparkPlan rewrite(Settings settings, SavingsPlanner planner) {
    Optional<Reason> refusal = refusal(settings, planner);
    return refusal.isEmpty() && settings.get(Setting.MODE) == Mode.ON
        ? replace(settings)
        : Decisions.mark(last, refusal.orElse(Reason.WOULD_WINDOW));
  }

  private Optional<Reason> refusal(Settings settings, SavingsPlanner planner) {
    if (!settings.get(Setting.SORTED_AGGREGATE)) {
      return Optional.of(Reason.SWITCHED_OFF);
    }
    if (!hasPlainHalves() || !readsOneValue() || !canCarryOthers()) {
      return Optional.of(Reason.AGGREGATE_NOT_BY_VALUE);
    }
    if (!Stream.concat(keys().stream(), Stream.of(ValueFunctions.argumentOf(byValue.get(0))))
        .allMatch(
            column -> WindowBuilder.isSortable(column) && Line.isBinaryStable(column.dataType()))) {
      return Optional.of(Reason.UNSORTABLE_TYPE);
    }
    boolean large =
        Sizes.of(first.child())
            .filter(size -> planner.isLarge(size.rows() / size.share()))
            .isPresent();
    return large ? Optional.empty() : Optional.of(Reason.FEW_ROWS);
  }

  private boolean hasPlainHalves() {
    return Scala.list(first.aggregateExpressions()).stream()
            .allMatch(call -> call.mode() instanceof Partial$ && !call.isDistinct())
        && Scala.list(last.aggregateExpressions()).stream()
            .allMatch(call -> call.mode() instanceof Final$)
        && EvenkeelExchange.canReplace(exchange)
        && Plans.isDeterministic(first);
  }

  private boolean readsOneValue() {
    return byValue.stream().allMatch(ValueFunctions::covers)
        && byValue.stream()
                .map(call -> ValueFunctions.argumentOf(call).canonicalized())
                .distinct()
                .count()
            == 1;
  }

  /** They are begun for each value, which costs more than a set alone would gain. */
  private boolean canCarryOthers() {
    return others.isEmpty()
        || (Aggregates.canHash(others)
            && !byValue.stream().allMatch(call -> call.aggregateFunction() instanceof CollectSet)
            && others.stream()
                .noneMatch(call -> Lineage.isAny(call.aggregateFunction(), SEE_ORDER)));
  }

  private SparkPlan replace(Settings settings) {
    Alias argument = LogicalPlans.alias(ValueFunctions.argumentOf(byValue.get(0)), "value");
    SparkPlan counted = others.isEmpty() ? withWeights(argument) : withBuffers(argument);
    counted.copyTagsFrom(first);
    counted.setTagValue(COUNTS_VALUES, true);
    List<Attribute> columns = Plans.output(counted);
    EvenkeelExchange shuffle = EvenkeelExchange.like(exchange, counted);
    if (others.isEmpty()) {
      List<Merge> merges = new ArrayList<>(Collections.nCopies(columns.size() - 1, Merge.EQUAL));
      merges.add(Merge.sumUpTo(Long.MAX_VALUE));
      shuffle = shuffle.merging(merges);
    }

    List<Expression> keys = List.copyOf(keys());
    ValueFunctions functions =
        new ValueFunctions(
            byValue, keys, columns, columns.get(keys.size()), columns.get(keys.size() + 1));
    Map<ExprId, Expression> results = new HashMap<>();
    byValue.forEach(call -> results.put(call.resultId(), functions.translate(call)));
    SparkPlan window =
        functions.window().build(WindowRecipe.Purpose.AGGREGATE, keys, shuffle, settings);

    // Spark takes the buffers that it merges to be its input's last columns.
    List<NamedExpression> picked = new ArrayList<>(keys());
    picked.addAll(functions.inputs());
    picked.addAll(Aggregates.buffersOf(others));
    List<AggregateExpression> calls =
        new ArrayList<>(
            others.stream().map(call -> Aggregates.inMode(call, PartialMerge$.MODULE$)).toList());
    calls.addAll(functions.calls());
    List<NamedExpression> output =
        Scala.list(last.resultExpressions()).stream()
            .map(column -> withResults(column, results))
            .toList();
    SparkPlan whole =
        Aggregates.last(
            keys(),
            calls,
            output,
            Aggregates.partial(
                keys(),
                calls,
                new ProjectExec(
                    Scala.seq(picked),
                    others.isEmpty() ? functions.neededRowsOf(window) : window)));
    whole.copyTagsFrom(last);
    return whole;
  }

  /** The keys, the value, and a weight of one unless the value is NULL. */
  private SparkPlan withWeights(Alias argument) {
    List<NamedExpression> columns = Scala.list(first.groupingExpressions());
    columns.add(argument);
    columns.add(
        LogicalPlans.alias(
            new If(new IsNull(argument.child()), Expressions.bigint(0), Expressions.bigint(1)),
            "weight"));
    return new ProjectExec(Scala.seq(columns), first.child());
  }

  /** The keys, the value, its count and the other functions' buffers. */
  private SparkPlan withBuffers(Alias argument) {
    List<NamedExpression> columns = Scala.list(first.groupingExpressions());
    columns.add(argument);
    List<AggregateExpression> calls = new ArrayList<>(others);
    calls.add(
        0,
        Aggregates.inMode(
            new Count(Scala.seq(List.of(argument.child()))).toAggregateExpression(),
            Partial$.MODULE$));
    return Aggregates.partial(columns, calls, first.child());
  }

  private List<Attribute> keys() {
    return Scala.list(first.groupingExpressions()).stream()
        .map(NamedExpression::toAttribute)
        .toList();
  }

  private static NamedExpression withResults(
      NamedExpression column, Map<ExprId, Expression> results) {
    Expression value = column instanceof Alias alias ? alias.child() : (Expression) column;
    return Expressions.named(
        Expressions.substitute(value, result -> results.getOrDefault(result.exprId(), result)),
        column.toAttribute());
  }
}
