package io.evenkeel.spark.join;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.condition.Definitions;
import io.evenkeel.spark.condition.Failures;
import io.evenkeel.spark.filter.EvenkeelKeyFilter;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.execution.BaseLimitExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;

/**
 * Spark's generated code computes a column only where it is first used, so a column of a broadcast
 * join's streamed side is never computed for a row that the join drops. Packing or shuffling that
 * side would compute it for all rows, and could raise an error that Spark does not. So such columns
 * move above our operator, and the columns that they read travel in their place.
 *
 * <pre>
 * Join                          Project [a, 10 div b AS q]
 * +- Project [a, 10 div b AS q] +- EvenkeelJoin
 *    +- Scan              =>       +- Project [a, b]
 *                                     +- Scan
 * </pre>
 *
 * <p>This changes the output of nodes that AQE maps back to the logical plan, so it is only for a
 * stage that will not be planned again.
 *
 * @param input the side without those columns
 */
public record LateColumns(SparkPlan input, Definitions moved) {
  /** Each level of projections can double an expression, so one that grows past this stays. */
  private static final int MAX_PARTS = 1000;

  /**
   * @param needed the columns that the join reads, which Spark too computes for every row
   */
  public static LateColumns of(SparkPlan side, AttributeSet needed) {
    if (side instanceof ProjectExec project) {
      List<Expression> wanted =
          Scala.list(project.projectList()).stream()
              .filter(needed::contains)
              .map(Expression.class::cast)
              .toList();
      return of(project.child(), AttributeSet.apply(Scala.seq(wanted))).through(project, needed);
    }
    Optional<SparkPlan> lazyInput = lazyInputOf(side);
    if (lazyInput.isEmpty()) {
      return new LateColumns(side, Definitions.NONE);
    }
    LateColumns below = of(lazyInput.get(), needed.$plus$plus(side.references()));
    return new LateColumns(
        Plans.mapChildren(side, child -> child.fastEquals(lazyInput.get()) ? below.input : child),
        below.moved);
  }

  /** The child whose columns the node's generated code passes on without computing them. */
  private static Optional<SparkPlan> lazyInputOf(SparkPlan node) {
    if (node instanceof BroadcastHashJoinExec || node instanceof BroadcastNestedLoopJoinExec) {
      return streamedSideOf(node).map(side -> Plans.child(node, side));
    }
    return node instanceof FilterExec
            || node instanceof SampleExec
            || node instanceof BaseLimitExec
            || node instanceof EvenkeelKeyFilter
        ? Optional.of(node.children().head())
        : Optional.empty();
  }

  /** The side of one of Spark's joins that is fused with it. */
  public static Optional<Side> streamedSideOf(SparkPlan join) {
    BuildSide build =
        join instanceof BroadcastHashJoinExec hashed
            ? hashed.buildSide()
            : join instanceof BroadcastNestedLoopJoinExec loop && loop.supportCodegen()
                ? loop.buildSide()
                : null;
    return Optional.ofNullable(build)
        .map(side -> side instanceof BuildLeft$ ? Side.RIGHT : Side.LEFT);
  }

  /** Gives {@code replacement}, which reads {@link #input}, the columns of {@code original}. */
  public SparkPlan restore(SparkPlan original, SparkPlan replacement) {
    if (moved.isEmpty() && Expressions.areSame(Plans.output(original), Plans.output(replacement))) {
      return replacement;
    }
    return new ProjectExec(
        Scala.seq(
            Plans.output(original).stream()
                .map(column -> Expressions.named(moved.inline(column), column))
                .toList()),
        replacement);
  }

  private LateColumns through(ProjectExec project, AttributeSet needed) {
    Map<ExprId, Expression> late = new HashMap<>();
    Map<ExprId, NamedExpression> kept = new LinkedHashMap<>();
    for (NamedExpression column : Scala.list(project.projectList())) {
      Expression value =
          moved.inline(column instanceof Alias alias ? alias.child() : column.toAttribute());
      if (!needed.contains(column)
          && value.deterministic()
          && Failures.arePossibleIn(value)
          && Plans.parts(value).count() <= MAX_PARTS) {
        late.put(column.exprId(), value);
        Scala.list(value.references().toSeq()).forEach(read -> kept.put(read.exprId(), read));
      } else {
        kept.put(column.exprId(), Expressions.named(value, column.toAttribute()));
      }
    }
    return late.isEmpty() && input.fastEquals(project.child())
        ? new LateColumns(project, Definitions.NONE)
        : new LateColumns(
            new ProjectExec(Scala.seq(List.copyOf(kept.values())), input), new Definitions(late));
  }
}
