package io.evenkeel.spark.join;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.RowPacker;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.SparkNodes;
import io.evenkeel.spark.rdd.RepeatedRdd;
import java.util.List;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.jspecify.annotations.Nullable;

/**
 * A broadcast join for a stream that explodes. It probes a batch at a time, and keeps each key's
 * rows together and searches them, where Spark's follows a linked list. It indexes the rows of
 * Spark's own broadcast, so dynamic partition pruning can still share that.
 */
public final class EvenkeelBroadcastJoin extends EvenkeelKeyedJoin {
  private static final long serialVersionUID = 1;

  private final Side buildSide;

  private final Reason reason;

  /** The build side is a broadcast stage, and the other an {@link EvenkeelInput}. */
  public EvenkeelBroadcastJoin(
      List<Expression> leftKeys,
      List<Expression> rightKeys,
      JoinType joinType,
      @Nullable Expression condition,
      Side buildSide,
      JoinTactics tactics,
      Reason reason,
      SparkPlan left,
      SparkPlan right) {
    super(
        new EquiJoin(leftKeys, rightKeys, joinType, condition),
        tactics,
        leftKeys,
        rightKeys,
        joinType,
        condition,
        buildSide,
        tactics,
        reason,
        left,
        right);
    this.buildSide = buildSide;

    this.reason = reason;
  }

  @Override
  public Reason reason() {
    return reason;
  }

  @Override
  public Partitioning outputPartitioning() {
    return child(buildSide.other()).outputPartitioning();
  }

  @Override
  protected RDD<Matches> findMatches(Metrics metrics) {
    RDD<Batch> stream = EvenkeelPack.batchesOf(child(buildSide.other()));
    Broadcast<HashedRelation> table = child(buildSide).executeBroadcast();
    RDD<InternalRow> rows =
        new RepeatedRdd<>(
            sparkContext(),
            stream.getNumPartitions(),
            InternalRow.class,
            () -> SparkNodes.rowsOf(table.value()));
    RDD<Batch> copies =
        RowPacker.batchesOf(rows, schema(buildSide).output(), schema(buildSide).derivedKeys());
    return JoinAssembler.zipping(
        buildSide.pick(copies, stream),
        buildSide.pick(stream, copies),
        recipe(),
        joinOutput(),
        buildSide,
        metrics);
  }
}
