package io.evenkeel.spark.interop;

import io.evenkeel.core.join.Side;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.ReusedSubqueryExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import scala.Tuple2;
import scala.collection.Iterator;

/** Walks and rebuilds Spark's physical plans from Java. */
public final class Plans {
  private Plans() {}

  public static List<SparkPlan> children(SparkPlan plan) {
    return Scala.list(plan.children());
  }

  public static SparkPlan child(SparkPlan join, Side side) {
    return children(join).get(side == Side.LEFT ? 0 : 1);
  }

  public static List<Attribute> output(SparkPlan plan) {
    return Scala.list(plan.output());
  }

  public static Optional<LogicalPlan> logicalLink(SparkPlan plan) {
    return Scala.optional(plan.logicalLink());
  }

  /** The node and all below it in the same stage, parents first. */
  public static Stream<SparkPlan> nodes(SparkPlan plan) {
    return walk(plan, Plans::children);
  }

  /** The node and all that it depends on: earlier stages, cached plans and subqueries too. */
  public static Stream<SparkPlan> acrossStages(SparkPlan plan) {
    return walkDistinct(plan, Plans::inputs);
  }

  /** The plan and all that {@code listInputs} reaches from it. A shared node is visited once. */
  public static Stream<SparkPlan> walkDistinct(
      SparkPlan plan, Function<SparkPlan, List<SparkPlan>> listInputs) {
    Set<SparkPlan> seen = Collections.newSetFromMap(new IdentityHashMap<>());
    return walk(plan, node -> listInputs.apply(node).stream().filter(seen::add).toList());
  }

  /** What the node itself depends on, in this stage or another. */
  public static List<SparkPlan> inputs(SparkPlan node) {
    List<SparkPlan> inputs = listPlanInputs(node);
    inputs.addAll(Scala.list(node.subqueries()));
    return inputs;
  }

  /** The {@link #inputs} that are not subqueries. */
  public static List<SparkPlan> listPlanInputs(SparkPlan node) {
    List<SparkPlan> inputs = children(node);
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      inputs.add(adaptive.executedPlan());
    } else if (node instanceof QueryStageExec stage) {
      inputs.add(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      inputs.add(reused.child());
    } else if (node instanceof ReusedSubqueryExec reused) {
      inputs.add(reused.child());
    } else if (node instanceof InMemoryTableScanExec scan) {
      inputs.add(scan.relation().cachedPlan());
    }
    return inputs;
  }

  /** The expression and all inside it, parents first. */
  public static Stream<Expression> parts(Expression expression) {
    return walk(expression, part -> Scala.list(part.children()));
  }

  /** The node's own expressions and all inside them. */
  public static Stream<Expression> listSubexpressions(SparkPlan node) {
    return Scala.list(node.expressions()).stream().flatMap(Plans::parts);
  }

  /** Parents first, and without recursion, since a generated condition may be very deep. */
  static <T> Stream<T> walk(T root, Function<T, List<T>> childrenOf) {
    Stream.Builder<T> nodes = Stream.builder();
    Deque<T> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      T node = pending.pop();
      nodes.add(node);
      List<T> children = childrenOf.apply(node);
      for (int i = children.size() - 1; i >= 0; i--) {
        pending.push(children.get(i));
      }
    }
    return nodes.build();
  }

  /** The names of the columns that some expressions read, each once. */
  public static List<String> columnNames(List<Expression> expressions) {
    return expressions.stream()
        .flatMap(Plans::parts)
        .filter(Attribute.class::isInstance)
        .map(column -> ((Attribute) column).name())
        .distinct()
        .toList();
  }

  public static boolean isStreaming(SparkPlan plan) {
    return nodes(plan)
        .anyMatch(node -> logicalLink(node).filter(LogicalPlan::isStreaming).isPresent());
  }

  public static boolean hasDynamicPruning(SparkPlan node) {
    return listSubexpressions(node).anyMatch(DynamicPruningExpression.class::isInstance);
  }

  public static boolean isDeterministic(SparkPlan node) {
    return Scala.list(node.expressions()).stream().allMatch(Expression::deterministic);
  }

  /** The node itself if no child changes, and otherwise a copy with its tags. */
  public static SparkPlan mapChildren(SparkPlan plan, UnaryOperator<SparkPlan> rewrite) {
    return plan.withNewChildren(Scala.seq(children(plan).stream().map(rewrite).toList()));
  }

  public static SparkPlan withChild(SparkPlan join, Side side, SparkPlan child) {
    SparkPlan other = child(join, side.other());
    return join.withNewChildren(
        Scala.seq(List.of(side.pick(child, other), side.pick(other, child))));
  }

  public static SparkPlan mapExpressions(SparkPlan node, UnaryOperator<Expression> rewrite) {
    return (SparkPlan) node.mapExpressions(rewrite::apply);
  }

  public static SparkPlan rewriteUp(SparkPlan plan, UnaryOperator<SparkPlan> rewrite) {
    return rewrite.apply(mapChildren(plan, child -> rewriteUp(child, rewrite)));
  }

  static Iterator<Object> stringArgs(List<Object> arguments) {
    return Scala.<Object>seq(
            arguments.stream()
                .map(argument -> argument instanceof List<?> list ? Scala.seq(list) : argument)
                .toList())
        .iterator();
  }

  static String verboseString(SparkPlan node) {
    int maxFields = node.conf().maxToStringFields();
    String arguments = node.argString(maxFields);
    return "%n%s%n".formatted(node.formattedNodeName())
        + (arguments.isEmpty() ? "" : "Arguments: %s%n".formatted(arguments));
  }

  /** Spark's own version finds the field names by Scala reflection, which a Java class defeats. */
  static scala.collection.immutable.List<Tuple2<String, Object>> jsonFields(SparkPlan node) {
    Object arguments = Line.json(node.argString(node.conf().maxToStringFields()));
    return Scala.seq(List.of(new Tuple2<>("arguments", arguments))).toList();
  }
}
