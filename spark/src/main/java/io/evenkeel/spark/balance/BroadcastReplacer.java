package io.evenkeel.spark.balance;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.SpreadPlanner;
import io.evenkeel.spark.condition.RangeShape;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.EvenkeelBroadcastJoin;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.join.JoinTactics;
import io.evenkeel.spark.join.LateColumns;
import io.evenkeel.spark.join.RowEstimates;
import java.util.Optional;
import java.util.function.DoubleSupplier;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Replaces a broadcast join on a coarse key and an inequality, and the joins that take in its many
 * pairs. By now Spark has planned the partition pruning that looks for its own node.
 */
final class BroadcastReplacer {
  private BroadcastReplacer() {}

  static SparkPlan replaceIfItPays(
      BroadcastHashJoinExec join, Above above, DoubleSupplier fanOut, JoinTactics tactics) {
    if (!mayReplace(join, above)) {
      return join;
    }
    Optional<RangeShape> range =
        Scala.optional(join.condition())
            .flatMap(
                test -> RangeShape.of(test, Plans.output(join.left()), Plans.output(join.right())));
    if (range.isPresent() && SpreadPlanner.isWorthSearching(fanOut.getAsDouble())) {
      // One inequality rules out half the pairs, which does not pay for a sort in every task.
      boolean searches = range.get().isTwoSided();
      return ours(join, new JoinTactics(searches, tactics.maxTableBytes()), Reason.BROADCAST_RANGE);
    }
    return !above.stopsEarly() && followsExplosion(join)
        ? ours(join, new JoinTactics(false, tactics.maxTableBytes()), Reason.BROADCAST_CHAINED)
        : join;
  }

  /** Every task indexes the broadcast anew, so it must be no larger than the one below. */
  private static boolean followsExplosion(BroadcastHashJoinExec join) {
    SparkPlan below = Pipelines.streamed(join).get(0);
    while (below instanceof ProjectExec project) {
      below = project.child();
    }
    return below instanceof EvenkeelBroadcastJoin exploding
        && exploding.joinOutput().emitsAllPairs()
        && broadcastBytes(join) <= broadcastBytes(exploding);
  }

  /** From its rows, since Spark counts whole pages, whose size depends on the type of the key. */
  private static double broadcastBytes(SparkPlan join) {
    SparkPlan table = Pipelines.broadcast(join);
    return RowEstimates.of(table) * RowEstimates.bytesPerRow(table);
  }

  private static SparkPlan ours(BroadcastHashJoinExec join, JoinTactics tactics, Reason reason) {
    Side streamed = LateColumns.streamedSideOf(join).orElseThrow();
    LateColumns late = LateColumns.of(Plans.child(join, streamed), join.references());
    EquiJoin shape = EquiJoin.of(join);
    SparkPlan stream = EvenkeelInput.over(late.input(), shape.keys(streamed));
    SparkPlan table = Pipelines.broadcast(join);
    SparkPlan ours =
        new EvenkeelBroadcastJoin(
            shape.leftKeys(),
            shape.rightKeys(),
            shape.type(),
            shape.condition(),
            streamed.other(),
            tactics,
            reason,
            streamed.pick(stream, table),
            streamed.pick(table, stream));
    ours.copyTagsFrom(join);
    return late.restore(join, ours);
  }

  private static boolean mayReplace(BroadcastHashJoinExec join, Above above) {
    return Pipelines.streamed(join).size() == 1
        && EquiJoin.in(join).isPresent()
        // Spark's node keeps the stream's order and its current input file, and can report the
        // stream's partitioning in terms of the other side's keys.
        && !above.nonDeterministic()
        && !above.needsKeysTogether()
        && !above.needsOrderOf(join);
  }
}
