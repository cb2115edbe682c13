package io.evenkeel.spark.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.jspecify.annotations.Nullable;

/**
 * What a join on keys computes, whichever node runs it.
 *
 * @param condition what pairs must satisfy beyond equal keys
 */
public record EquiJoin(
    List<Expression> leftKeys,
    List<Expression> rightKeys,
    JoinType type,
    @Nullable Expression condition)
    implements Serializable {
  public static EquiJoin of(BaseJoinExec join) {
    return new EquiJoin(
        Scala.list(join.leftKeys()),
        Scala.list(join.rightKeys()),
        join.joinType(),
        Scala.optional(join.condition()).orElse(null));
  }

  /** Empty unless the node is a join on keys with the semantics that our hash join has. */
  public static Optional<EquiJoin> in(SparkPlan node) {
    if (node instanceof EvenkeelKeyedJoin ours) {
      return Optional.of(ours.shape());
    }
    return node instanceof BaseJoinExec join && isOursToRun(node)
        ? Optional.of(of(join))
        : Optional.empty();
  }

  private static boolean isOursToRun(SparkPlan node) {
    BaseJoinExec join = (BaseJoinExec) node;
    return !join.leftKeys().isEmpty()
        && !(node instanceof BroadcastHashJoinExec hashed && hashed.isNullAwareAntiJoin())
        && JoinTypes.outputOf(join.joinType()).isPresent()
        && Expressions.areComparableByBytes(
            Scala.list(join.leftKeys()), Scala.list(join.rightKeys()))
        && Plans.isDeterministic(node);
  }

  public List<Expression> keys(Side side) {
    return side.pick(leftKeys, rightKeys);
  }

  public JoinOutput output() {
    return JoinTypes.outputOf(type).orElseThrow();
  }

  /** The keys and the condition as one test. */
  public Expression wholeCondition() {
    return Stream.concat(
            IntStream.range(0, leftKeys.size())
                .<Expression>mapToObj(i -> new EqualTo(leftKeys.get(i), rightKeys.get(i))),
            Stream.ofNullable(condition))
        .reduce(And::new)
        .orElseThrow();
  }
}
