package io.evenkeel.spark.output;

import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.filter.EvenkeelKeyFilter;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.join.EvenkeelJoin;
import io.evenkeel.spark.window.EvenkeelWindow;
import io.evenkeel.spark.window.WindowRecipe;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.CentralMomentAgg;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.HyperLogLogPlusPlus;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileBase;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.DeserializeToObjectExec;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.MapElementsExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SerializeFromObjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.python.EvalPythonExec;
import org.apache.spark.sql.execution.window.WindowExecBase;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;

/**
 * Finds where a query sorts its rows, and which operators compute other values in another order.
 */
public final class UserOrder {
  /** Operators that compute no value from the order of their input. Any other is taken to. */
  private static final List<Class<?>> ORDER_INDEPENDENT_OPERATORS =
      List.of(
          ProjectExec.class,
          FilterExec.class,
          ExpandExec.class,
          GenerateExec.class,
          UnionExec.class,
          CoalesceExec.class,
          SortExec.class,
          LimitExec.class,
          TakeOrderedAndProjectExec.class,
          BaseJoinExec.class,
          Exchange.class,
          AQEShuffleReadExec.class,
          WindowGroupLimitExec.class,
          CollectMetricsExec.class,
          EvalPythonExec.class,
          DeserializeToObjectExec.class,
          MapElementsExec.class,
          SerializeFromObjectExec.class,
          DataWritingCommandExec.class,
          WriteFilesExec.class,
          EvenkeelPack.class,
          EvenkeelInput.class,
          EvenkeelJoin.class,
          EvenkeelKeyFilter.class,
          EvenkeelWindow.class);

  /**
   * Beyond {@link Lineage#ORDER_BLIND_FUNCTIONS}. Only their rounding or a set's order may vary.
   */
  private static final List<Class<?>> ORDER_INDEPENDENT_FUNCTIONS =
      List.of(
          CentralMomentAgg.class,
          HyperLogLogPlusPlus.class,
          PercentileBase.class,
          CollectSet.class);

  private UserOrder() {}

  /** Whether the node is a sort that the query has, and not one that an operator requires. */
  public static boolean isUserSort(SparkPlan node) {
    return node instanceof SortExec && Plans.logicalLink(node).orElse(null) instanceof Sort;
  }

  /** Whether a sort or a window's ORDER BY reaches the plan's output without a shuffle. */
  public static boolean isPresentIn(SparkPlan plan) {
    return Plans.walkDistinct(plan, UserOrder::listOrderedInputs)
        .anyMatch(UserOrder::establishesOrder);
  }

  /** Whether the node has a function such as {@code first}, or runs code over whole partitions. */
  public static boolean isObservedBy(SparkPlan node) {
    if (node instanceof WindowExecBase window && window.orderSpec().nonEmpty()) {
      return false;
    }
    if (node instanceof BaseAggregateExec || node instanceof WindowExecBase) {
      return Plans.listSubexpressions(node)
          .filter(AggregateFunction.class::isInstance)
          .anyMatch(function ->
              !Lineage.isAny(function, Lineage.ORDER_BLIND_FUNCTIONS)
                  && !Lineage.isAny(function, ORDER_INDEPENDENT_FUNCTIONS));
    }
    return !Lineage.isAny(node, ORDER_INDEPENDENT_OPERATORS)
        || Plans.listSubexpressions(node).anyMatch(MonotonicallyIncreasingID.class::isInstance);
  }

  /** Whether the node is a window that the query orders. */
  public static boolean isOrderedWindow(SparkPlan node) {
    return node instanceof EvenkeelWindow window
        ? window.recipe().purpose() == WindowRecipe.Purpose.WINDOW
            && !window.recipe().spec().orderKeys().isEmpty()
        : node instanceof WindowExecBase builtIn && builtIn.orderSpec().nonEmpty();
  }

  private static boolean establishesOrder(SparkPlan node) {
    return isUserSort(node) || node instanceof TakeOrderedAndProjectExec || isOrderedWindow(node);
  }

  private static List<SparkPlan> listOrderedInputs(SparkPlan node) {
    return node instanceof Exchange
            || node instanceof ExchangeQueryStageExec
            || node instanceof BaseAggregateExec
        ? List.of()
        : Plans.listPlanInputs(node);
  }
}
