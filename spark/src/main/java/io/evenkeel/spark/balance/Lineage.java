package io.evenkeel.spark.balance;

import io.evenkeel.engine.batch.Merge;
import io.evenkeel.spark.aggregate.EvenkeelAggregate;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.EvenkeelVectorPack;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.filter.EvenkeelKeyFilter;
import io.evenkeel.spark.filter.EvenkeelSkip;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Line;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.window.EvenkeelWindow;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.Nondeterministic;
import org.apache.spark.sql.catalyst.expressions.Rand;
import org.apache.spark.sql.catalyst.expressions.Randn;
import org.apache.spark.sql.catalyst.expressions.SparkPartitionID;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.execution.BaseSubqueryExec;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.MicroBatchScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;

/** What can be told about a plan's rows from where they come from. */
public final class Lineage {
  /** Operators whose output values depend only on the set of their input rows. */
  private static final List<Class<?>> ORDER_BLIND =
      List.of(
          FileSourceScanExec.class,
          BatchScanExec.class,
          MicroBatchScanExec.class,
          RangeExec.class,
          LocalTableScanExec.class,
          InMemoryTableScanExec.class,
          ProjectExec.class,
          FilterExec.class,
          ExpandExec.class,
          GenerateExec.class,
          UnionExec.class,
          CoalesceExec.class,
          SortExec.class,
          BaseJoinExec.class,
          Exchange.class,
          ReusedExchangeExec.class,
          AQEShuffleReadExec.class,
          QueryStageExec.class,
          AdaptiveSparkPlanExec.class,
          BaseSubqueryExec.class,
          ColumnarToRowExec.class,
          InputAdapter.class,
          WholeStageCodegenExec.class,
          JavaPlan.class);

  private static final List<Class<?>> ORDER_KEEPING =
      List.of(
          FileSourceScanExec.class,
          RangeExec.class,
          LocalTableScanExec.class,
          ProjectExec.class,
          FilterExec.class,
          ExpandExec.class,
          GenerateExec.class,
          UnionExec.class,
          ColumnarToRowExec.class,
          InputAdapter.class,
          WholeStageCodegenExec.class,
          EvenkeelInput.class,
          EvenkeelKeyFilter.class,
          EvenkeelSkip.class,
          EvenkeelPack.class,
          EvenkeelVectorPack.class);

  /** These depend only on the task's input and on the row's place in it. */
  private static final List<Class<?>> SEEDED =
      List.of(
          MonotonicallyIncreasingID.class,
          SparkPartitionID.class,
          InputFileName.class,
          Rand.class,
          Randn.class);

  /** Aggregates whose result does not depend on order, if each value has one form. */
  public static final List<Class<?>> ORDER_BLIND_FUNCTIONS =
      List.of(Count.class, Sum.class, Average.class, Min.class, Max.class);

  private Lineage() {}

  /**
   * Whether running the plan again gives the very same values, even if its shuffles deliver in
   * another order. Float sums, {@code first} and user code do not. What is not known to is taken
   * not to, since rows that are routed by changing values would be lost or doubled on a retry.
   */
  public static boolean isReproducible(SparkPlan plan) {
    // Which rows an exchange merges depends on their order.
    return givesSameKeys(plan)
        && Plans.acrossStages(plan)
            .noneMatch(node ->
                node instanceof EvenkeelExchange exchange
                    && !exchange.merges().stream().allMatch(Merge.EQUAL::equals));
  }

  /** Like {@link #isReproducible}, for the columns that a join can have as keys. */
  public static boolean givesSameKeys(SparkPlan plan) {
    return Plans.acrossStages(plan).allMatch(Lineage::keepsValuesReproducible);
  }

  /** Whether running the plan again gives the same rows in the same order, in each of its tasks. */
  public static boolean repeatsInOrder(SparkPlan plan) {
    return Plans.nodes(plan).allMatch(node -> isAny(node, ORDER_KEEPING) && followsFromOrder(node));
  }

  /**
   * Whether the node's own expressions give the same values for the same rows in the same order.
   */
  static boolean followsFromOrder(SparkPlan node) {
    return Plans.listSubexpressions(node)
        .noneMatch(part ->
            part instanceof UserDefinedExpression
                || (part instanceof Nondeterministic && !isAny(part, SEEDED)));
  }

  /** Whether the user has sorted the plan's rows in its own stage. */
  static boolean isSortedByUser(SparkPlan plan) {
    return Plans.nodes(plan).anyMatch(node -> node instanceof SortExec sort && sort.global());
  }

  static boolean keepsValuesReproducible(SparkPlan node) {
    return Plans.isDeterministic(node)
        && Plans.listSubexpressions(node).noneMatch(UserDefinedExpression.class::isInstance)
        && ignoresInputOrder(node);
  }

  /** Whether the operator gives the same rows for any order of its input. */
  static boolean ignoresInputOrder(SparkPlan node) {
    if (node instanceof EvenkeelAggregate fused) {
      return ignoresInputOrder(fused.asSparks());
    }
    if (node instanceof EvenkeelWindow window) {
      return window.recipe().spec().ignoresTies()
          && Plans.output(window).stream()
              .allMatch(column -> hasOneFormPerValue(column.dataType()));
    }
    if (node instanceof BaseAggregateExec aggregate) {
      return Plans.output(aggregate.child()).stream()
              .allMatch(input -> hasOneFormPerValue(input.dataType()))
          && Plans.listSubexpressions(node)
              .filter(AggregateFunction.class::isInstance)
              .allMatch(function ->
                  isAny(function, ORDER_BLIND_FUNCTIONS)
                      && hasOneFormPerValue(function.dataType()));
    }
    return isAny(node, ORDER_BLIND);
  }

  /** False where equal values can differ, as 0.0 and -0.0 do, or sums depend on their order. */
  public static boolean hasOneFormPerValue(DataType type) {
    return Line.isBinaryStable(type)
        && !Expressions.containsType(
            type, part -> part instanceof FloatType || part instanceof DoubleType);
  }

  public static boolean isAny(Object value, List<Class<?>> classes) {
    return classes.stream().anyMatch(type -> type.isInstance(value));
  }
}
