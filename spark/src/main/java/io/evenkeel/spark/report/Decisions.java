package io.evenkeel.spark.report;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.Layout;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.join.EvenkeelJoin;
import io.evenkeel.spark.savings.Savings;
import io.evenkeel.spark.window.EvenkeelWindow;
import io.evenkeel.spark.window.WindowRecipe;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.window.WindowExecBase;

/**
 * Reads the decision from the node of a join, a window or an aggregate. Ours carry their reason.
 * Spark's are marked with a tag, which follows them through copies and changes nothing else about
 * the plan.
 */
public final class Decisions {
  private static final TreeNodeTag<Reason> REASON = new TreeNodeTag<>("evenkeel_reason");

  private static final String WINDOW = "Window";
  private static final String AGGREGATE = "Aggregate";

  private final Savings savings = new Savings();

  /** One instance serves the nodes of one plan. */
  Decisions() {}

  public static SparkPlan mark(SparkPlan join, Reason reason) {
    join.setTagValue(REASON, reason);
    return join;
  }

  public static Optional<Reason> markOf(SparkPlan join) {
    return Scala.optional(join.getTagValue(REASON));
  }

  /** The decisions of a whole query as it now stands, with its subqueries. */
  public static List<Decision> inQuery(SparkPlan plan) {
    Decisions decisions = new Decisions();
    return Plans.acrossStages(plan).flatMap(node -> decisions.of(node).stream()).toList();
  }

  /** Empty if there is nothing to decide about the node. */
  Optional<Decision> of(SparkPlan node) {
    if (node instanceof EvenkeelWindow window) {
      String type = window.recipe().purpose() == WindowRecipe.Purpose.WINDOW ? WINDOW : AGGREGATE;
      return Optional.of(ofOneInput(node, type, window.clustering(), window.reason()));
    } else if (node instanceof WindowExecBase window) {
      return Optional.of(
          ofOneInput(
              node,
              WINDOW,
              Scala.list(window.partitionSpec()),
              markOf(node).orElseGet(() -> whyUnseen(node))));
    } else if (node instanceof BaseAggregateExec aggregate) {
      List<Expression> keys =
          Scala.list(aggregate.groupingExpressions()).stream()
              .<Expression>map(NamedExpression::toAttribute)
              .toList();
      return markOf(node).map(reason -> ofOneInput(node, AGGREGATE, keys, reason));
    }
    return ofJoin(node);
  }

  private Optional<Decision> ofJoin(SparkPlan node) {
    if (node instanceof EvenkeelJoin join) {
      return Optional.of(
          ofTwoInputs(
              node, join.joinType(), join.keys(Side.LEFT), join.keys(Side.RIGHT), join.reason()));
    }
    if (node instanceof BaseJoinExec join) {
      Reason reason = markOf(node).orElseGet(() -> whyUnseen(node));
      return Optional.of(
          ofTwoInputs(
              node,
              join.joinType(),
              Scala.list(join.leftKeys()),
              Scala.list(join.rightKeys()),
              reason));
    }
    if (node.children().size() == 2
        && node.nodeName().contains("Join")
        && Plans.logicalLink(node).orElse(null) instanceof Join logical) {
      return Optional.of(
          ofTwoInputs(
              node,
              logical.joinType(),
              List.of(),
              List.of(),
              logical.isStreaming() ? Reason.STREAMING : Reason.OTHER_ENGINE));
    }
    return Optional.empty();
  }

  private Decision ofTwoInputs(
      SparkPlan join,
      JoinType type,
      List<Expression> leftKeys,
      List<Expression> rightKeys,
      Reason reason) {
    // Names only, since an expression may hold a key's value.
    return decision(
        join,
        type instanceof ExistenceJoin ? "Existence" : type.toString(),
        leftKeys.isEmpty()
            ? ""
            : Plans.columnNames(leftKeys) + " = " + Plans.columnNames(rightKeys),
        reason,
        HintReview.of(join, leftKeys, rightKeys, reason),
        savings.of(join));
  }

  private static Decision ofOneInput(
      SparkPlan node, String type, List<Expression> keys, Reason reason) {
    return decision(
        node,
        type,
        keys.isEmpty() ? "" : Plans.columnNames(keys).toString(),
        reason,
        Optional.empty(),
        List.of());
  }

  private static Decision decision(
      SparkPlan node,
      String type,
      String keys,
      Reason reason,
      Optional<Reason> hintReason,
      List<Reason> savings) {
    Optional<? extends Layout> layout =
        node instanceof EvenkeelHashJoin join
            ? join.layout()
            : node instanceof EvenkeelWindow window ? window.layout() : Optional.empty();
    return new Decision(
        node.nodeName().replace("(skew=true)", ""),
        type,
        keys,
        reason,
        hintReason,
        savings,
        layout.map(Layout::skewedPartitions).orElse(0),
        layout.map(Layout::splits).orElse(0),
        layout.map(Layout::copiedRows).orElse(0L));
  }

  /** The rules that mark joins run only under AQE. */
  private static Reason whyUnseen(SparkPlan join) {
    return Plans.logicalLink(join).filter(LogicalPlan::isStreaming).isPresent()
        ? Reason.STREAMING
        : Reason.AQE_OFF;
  }
}
