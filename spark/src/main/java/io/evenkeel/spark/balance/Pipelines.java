package io.evenkeel.spark.balance;

import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.window.EvenkeelWindow;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;

/** Finds the shapes in a stage through which the pieces of a split join can flow. */
final class Pipelines {
  /** The first half of an aggregate that needs no exchange, and the join that feeds it. */
  record AggregatedJoin(SparkPlan partialAggregate, EvenkeelHashJoin join) {}

  /** Others that report a single partition may do so however many they are given. */
  private static final List<Class<?>> PARTITION_BY_PARTITION =
      List.of(
          ProjectExec.class,
          FilterExec.class,
          SortExec.class,
          BaseAggregateExec.class,
          EvenkeelPack.class,
          EvenkeelInput.class);

  private Pipelines() {}

  /**
   * The first node at or below this one that does not simply work on each partition it is given.
   */
  static SparkPlan source(SparkPlan node) {
    return keepsPartitions(node) ? source(streamed(node).get(0)) : node;
  }

  /** The operators from {@code top} down to just above its {@link #source}. */
  static Stream<SparkPlan> aboveSource(SparkPlan top) {
    return Stream.iterate(top, Pipelines::keepsPartitions, node -> streamed(node).get(0));
  }

  private static boolean keepsPartitions(SparkPlan node) {
    List<SparkPlan> streamed = streamed(node);
    if (streamed.size() != 1
        || node instanceof AQEShuffleReadExec
        || node instanceof EvenkeelHashJoin
        || node instanceof EvenkeelWindow
        || Above.requiresDistribution(node)) {
      return false;
    }
    return node.outputPartitioning().numPartitions()
            == streamed.get(0).outputPartitioning().numPartitions()
        && (!(node.outputPartitioning() instanceof SinglePartition$)
            || Lineage.isAny(node, PARTITION_BY_PARTITION));
  }

  /** The children that are not broadcast. */
  static List<SparkPlan> streamed(SparkPlan node) {
    return Plans.children(node).stream()
        .filter(child -> !(child instanceof BroadcastQueryStageExec))
        .toList();
  }

  /** The build side of a broadcast join. */
  static BroadcastQueryStageExec broadcast(SparkPlan join) {
    return Plans.children(join).stream()
        .filter(BroadcastQueryStageExec.class::isInstance)
        .map(BroadcastQueryStageExec.class::cast)
        .findFirst()
        .orElseThrow();
  }

  /** Matches a final aggregate that relies on the partitioning of one of our joins. */
  static Optional<AggregatedJoin> aggregatedJoin(SparkPlan node) {
    return partialAggregate(node)
        .flatMap(partial ->
            source(partial) instanceof EvenkeelHashJoin join
                ? Optional.of(new AggregatedJoin(partial, join))
                : Optional.empty());
  }

  /** If the node is the second half of an aggregate that needs no exchange, the first. */
  static Optional<SparkPlan> partialAggregate(SparkPlan node) {
    if (!(node instanceof BaseAggregateExec last && Above.requiresDistribution(node))) {
      return Optional.empty();
    }
    return Optional.of(last.child() instanceof SortExec sort ? sort.child() : last.child())
        .filter(BaseAggregateExec.class::isInstance);
  }
}
