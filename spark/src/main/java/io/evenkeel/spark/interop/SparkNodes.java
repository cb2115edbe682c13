package io.evenkeel.spark.interop;

import io.evenkeel.core.join.Side;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.plans.physical.RoundRobinPartitioning;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.RDDScanExec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.ShufflePartitionsUtil;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.REPARTITION_BY_NUM$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.execution.joins.LongHashedRelation;
import org.apache.spark.sql.execution.joins.UnsafeHashedRelation;
import org.apache.spark.sql.execution.joins.ValueRowWithKeyIndex;
import scala.Option;

/**
 * Puts Spark's own operators to work. Their constructors change from one Spark line to the next.
 */
public final class SparkNodes {
  private SparkNodes() {}

  /** Spark's round-robin exchange, which sorts first so that a retried task deals the same way. */
  public static SparkPlan roundRobin(SparkPlan child, int partitions) {
    return Defaults.construct(
        ShuffleExchangeExec.class,
        Map.of(
            "outputPartitioning",
            new RoundRobinPartitioning(partitions),
            "child",
            child,
            "shuffleOrigin",
            REPARTITION_BY_NUM$.MODULE$));
  }

  /** The same exchange into another number of partitions. It must hash or sort its rows. */
  public static SparkPlan withPartitions(ShuffleExchangeExec exchange, int partitions) {
    Partitioning partitioning =
        exchange.outputPartitioning() instanceof HashPartitioning hashed
            ? new HashPartitioning(hashed.expressions(), partitions)
            : new RangePartitioning(
                ((RangePartitioning) exchange.outputPartitioning()).ordering(), partitions);
    return Defaults.copy(exchange, Map.of("outputPartitioning", partitioning));
  }

  public static SparkPlan broadcastJoin(BaseJoinExec join, Side buildSide) {
    SparkPlan broadcast =
        Defaults.construct(
            BroadcastHashJoinExec.class,
            Map.of(
                "leftKeys",
                join.leftKeys(),
                "rightKeys",
                join.rightKeys(),
                "joinType",
                join.joinType(),
                "buildSide",
                buildSide.<BuildSide>pick(BuildLeft$.MODULE$, BuildRight$.MODULE$),
                "condition",
                join.condition(),
                "left",
                join.left(),
                "right",
                join.right()));
    broadcast.copyTagsFrom((SparkPlan) join);
    return broadcast;
  }

  /** A leaf without rows or columns, whose logical plan is part of no query. */
  public static SparkPlan nothing() {
    Map<String, Object> arguments =
        new HashMap<>(Map.of("output", Scala.seq(List.of()), "rows", Scala.seq(List.of())));
    // Added in Spark 4, without a default.
    if (Defaults.hasParameter(LocalTableScanExec.class, "stream")) {
      arguments.put("stream", Option.empty());
    }
    SparkPlan leaf = Defaults.construct(LocalTableScanExec.class, arguments);
    leaf.setLogicalLink(new OneRowRelation());
    return leaf;
  }

  /**
   * Runs the action when a broadcast, or one of our shuffles, has succeeded or failed. It does not
   * start the stage.
   */
  public static void whenDone(ExchangeQueryStageExec stage, Runnable action) {
    CompletableFuture<?> done =
        stage instanceof ShuffleQueryStageExec shuffled
            ? ((JavaShuffleExchange) shuffled.shuffle()).done()
            : Scala.future(((BroadcastQueryStageExec) stage).broadcast().completionFuture());
    var unused = done.whenComplete((result, error) -> action.run());
  }

  public static RDD<InternalRow> sortEachPartition(
      RDD<InternalRow> rows, List<Attribute> output, List<SortOrder> ordering) {
    SparkPlan scan =
        Defaults.construct(
            RDDScanExec.class,
            Map.of("output", Scala.seq(output), "rdd", rows, "name", "merged pieces"));
    return new SortExec(Scala.seq(ordering), false, scan, 0).execute();
  }

  /** Cuts one partition of a shuffle between its map tasks, if that is possible. */
  public static Optional<List<ShufflePartitionSpec>> splitByMappers(
      int shuffleId, int partition, long pieceBytes) {
    return Scala.optional(
            ShufflePartitionsUtil.createSkewPartitionSpecs(
                shuffleId,
                partition,
                pieceBytes,
                ShufflePartitionsUtil.createSkewPartitionSpecs$default$4()))
        .map(specs -> List.copyOf(Scala.list(specs)));
  }

  /** Every row of a broadcast hash table. Its two kinds can be listed only in different ways. */
  public static Iterator<InternalRow> rowsOf(HashedRelation shared) {
    HashedRelation relation = shared.asReadOnlyCopy();
    if (relation instanceof UnsafeHashedRelation) {
      return Scala.iterator(relation.valuesWithKeyIndex().map(ValueRowWithKeyIndex::getValue));
    }
    return relation instanceof LongHashedRelation
        ? Scala.iterator(relation.keys().flatMap(key -> relation.get(key)))
        : Collections.emptyIterator();
  }
}
