package io.evenkeel.spark.rules;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelInput;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;

/** Turns the children of one of Spark's shuffled joins into children of ours. */
final class JoinSides {
  private JoinSides() {}

  static List<Expression> keys(ShuffledJoin join, Side side) {
    return Scala.list(side.pick(join.leftKeys(), join.rightKeys()));
  }

  static SparkPlan convert(ShuffledJoin join, Side side) {
    SparkPlan input = bare(join, side);
    if (isOurStage(join, side)) {
      return input;
    }
    if (input instanceof ShuffleExchangeExec exchange
        && isHashedBy(exchange, keys(join, side))
        && EvenkeelExchange.canReplace(exchange)) {
      return EvenkeelExchange.like(exchange, exchange.child());
    }
    return EvenkeelInput.over(input, keys(join, side));
  }

  /** Whether an earlier plan has already started one of our exchanges for this side's keys. */
  static boolean isOurStage(ShuffledJoin join, Side side) {
    return bare(join, side) instanceof ShuffleQueryStageExec stage
        && stage.shuffle() instanceof EvenkeelExchange
        && isHashedBy(stage, keys(join, side));
  }

  /** The side without the sort and the split that Spark added for its own join. */
  private static SparkPlan bare(ShuffledJoin join, Side side) {
    SparkPlan input = side.pick(join.left(), join.right());
    if (join instanceof SortMergeJoinExec && input instanceof SortExec sort && !sort.global()) {
      input = sort.child();
    }
    return join.isSkewJoin() && input instanceof AQEShuffleReadExec split ? split.child() : input;
  }

  private static boolean isHashedBy(SparkPlan node, List<Expression> keys) {
    return node.outputPartitioning() instanceof HashPartitioning hashed
        && Expressions.areSame(Scala.list(hashed.expressions()), keys);
  }
}
