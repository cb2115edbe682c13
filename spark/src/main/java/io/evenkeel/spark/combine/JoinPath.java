package io.evenkeel.spark.combine;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.spark.condition.KeyAlternatives;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.JoinTypes;
import io.evenkeel.spark.join.RowEstimates;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;

/** The projections and joins from an aggregate down to one input, which is the last node. */
record JoinPath(List<LogicalPlan> nodes) {
  static JoinPath toLargestInput(LogicalPlan top) {
    List<LogicalPlan> nodes = new ArrayList<>(List.of(top));
    for (LogicalPlan node = top; leadsToJoin(node); nodes.add(node)) {
      node =
          node instanceof Join join
                  && outputOf(join).emitsAllPairs()
                  && RowEstimates.of(join.right()) > RowEstimates.of(join.left())
              ? join.right()
              : node.children().head();
    }
    return new JoinPath(nodes);
  }

  private static boolean leadsToJoin(LogicalPlan node) {
    return node instanceof Join join
        ? JoinTypes.outputOf(join.joinType()).isPresent()
        : node instanceof Project project && leadsToJoin(project.child());
  }

  LogicalPlan end() {
    return nodes.get(nodes.size() - 1);
  }

  /** Whether a join on the way has no side that Spark expects to broadcast. */
  boolean isShuffled() {
    return nodes.stream()
        .anyMatch(node ->
            node instanceof Join join
                && join.hint().isEmpty()
                && hasKeys(join)
                && Stream.of(Side.values()).noneMatch(side -> isBroadcast(join, side)));
  }

  private static boolean hasKeys(Join join) {
    return Scala.optional(join.condition())
        .flatMap(
            new KeyAlternatives(LogicalPlans.output(join.left()), LogicalPlans.output(join.right()))
                ::ofEqualities)
        .isPresent();
  }

  private static boolean isBroadcast(Join join, Side side) {
    return !outputOf(join).judges(side)
        && side.pick(join.left(), join.right()).stats().sizeInBytes().doubleValue()
            <= (double) join.conf().autoBroadcastJoinThreshold();
  }

  private static JoinOutput outputOf(Join join) {
    return JoinTypes.outputOf(join.joinType()).orElseThrow();
  }

  boolean isPadded() {
    return IntStream.range(0, nodes.size() - 1)
        .anyMatch(i ->
            nodes.get(i) instanceof Join join && outputOf(join).emitsUnmatched(sideAt(i).other()));
  }

  /** The top of the path, with those columns added to the input and passed up. */
  LogicalPlan carrying(List<NamedExpression> columns) {
    LogicalPlan plan =
        LogicalPlans.project(
            Stream.concat(LogicalPlans.output(end()).stream(), columns.stream()).toList(), end());
    for (int i = nodes.size() - 2; i >= 0; i--) {
      List<LogicalPlan> children = LogicalPlans.children(nodes.get(i));
      children.set(sideAt(i).pick(0, 1), plan);
      Stream<Attribute> carried =
          LogicalPlans.output(plan).stream()
              .filter(column ->
                  columns.stream().anyMatch(added -> added.exprId().equals(column.exprId())));
      plan =
          nodes.get(i) instanceof Project project
              ? LogicalPlans.project(
                  Stream.concat(Scala.list(project.projectList()).stream(), carried).toList(), plan)
              : nodes.get(i).withNewChildren(Scala.seq(children));
    }
    return plan;
  }

  private Side sideAt(int step) {
    return nodes.get(step).children().head().fastEquals(nodes.get(step + 1))
        ? Side.LEFT
        : Side.RIGHT;
  }
}
