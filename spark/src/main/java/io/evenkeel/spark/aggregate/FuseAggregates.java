package io.evenkeel.spark.aggregate;

import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.interop.Aggregates;
import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelJoin;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;

/**
 * Spark sorts for an aggregate whose buffer has no fixed size, such as the maximum of a string.
 * Above one of our joins that would take most of the time, so it is done on batches.
 *
 * <pre>
 * SortAggregate          EvenkeelAggregate
 * +- Sort           =>   +- EvenkeelSort
 *    +- ...                 +- ...
 * </pre>
 */
public final class FuseAggregates {
  private FuseAggregates() {}

  public static SparkPlan apply(SparkPlan stage, Settings settings) {
    if (!settings.applies(Setting.FUSED_AGGREGATE) || Plans.isStreaming(stage)) {
      return stage;
    }
    return Plans.rewriteUp(
        stage,
        node ->
            node instanceof SortAggregateExec aggregate
                    && canGenerate(aggregate)
                    && Plans.acrossStages(node).anyMatch(EvenkeelJoin.class::isInstance)
                ? EvenkeelAggregate.replacing(aggregate, withOurSort(aggregate.child(), settings))
                : node);
  }

  private static SparkPlan withOurSort(SparkPlan input, Settings settings) {
    return input instanceof SortExec sort && EvenkeelSort.canReplace(sort)
        ? EvenkeelSort.replacing(sort, settings.get(Setting.MAX_TABLE_BYTES))
        : input;
  }

  private static boolean canGenerate(SortAggregateExec node) {
    List<AggregateExpression> calls = Scala.list(node.aggregateExpressions());
    List<NamedExpression> keys = Scala.list(node.groupingExpressions());
    if (keys.isEmpty()
        || !keys.stream().allMatch(FuseAggregates::isEqualAsItsBytes)
        || !calls.stream()
            .allMatch(call -> call.aggregateFunction() instanceof DeclarativeAggregate)
        // Spark then keeps the buffer in a row, in which a decimal overflows sooner.
        || Aggregates.canHash(calls)) {
      return false;
    }
    GroupExpressions group = new GroupExpressions(node);
    return Stream.of(group.updates(), group.finishedValues(), group.results())
        .allMatch(Codegen::canInline);
  }

  /** Spark tells groups apart by their bytes, and the generated code by SQL's equality. */
  private static boolean isEqualAsItsBytes(NamedExpression key) {
    return key instanceof Attribute column
        && Expressions.areComparableByBytes(List.of(column), List.of(column))
        && Expressions.comparableByBytes(column).equals(column);
  }
}
