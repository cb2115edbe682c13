package io.evenkeel.spark.balance;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.filter.EvenkeelKeyFilter;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.output.UserOrder;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/** What the operators between a node and the top of its stage ask of that node's partitions. */
public final class Above {
  private enum Demand {
    /** One of them relies on the node's partitioning. */
    KEYS_TOGETHER,
    /** One of them pairs the node's partitions with another node's. */
    SAME_RANGES,
    /** One of them lets the user see which rows share a partition. */
    SEES_PARTITIONS,
    /** Those partitions are ones that the user asked for, above the node. */
    SEES_REPARTITION,
    /** The node's order may be relied on, perhaps by a sort that Spark has dropped. */
    SEES_ORDER,
    /** A limit may stop the node before it has read its input. */
    STOPS_EARLY,
    /** One of them may depend on the task or the input file. */
    NON_DETERMINISTIC,

    /** One of them computes values from the order of the rows, as {@code first} does. */
    OBSERVES_ORDER,

    /** That order is a sort of the user's, between the node and that operator. */
    OBSERVES_USER_SORT,

    /** Each task writes files, so there must be no more tasks than splitting needs. */
    WRITES_FILES,

    /** Each task writes a file for every table partition or bucket that it has rows of. */
    WRITES_PARTITIONED_FILES,

    /** The partitions are cached, and Spark has promised their partitioning. */
    FILLS_CACHE
  }

  public static final Above NOTHING = new Above(EnumSet.of(Demand.SEES_ORDER));

  /** For a node whose partitions a join above it takes as they are. */
  public static final Above A_JOIN =
      new Above(EnumSet.of(Demand.KEYS_TOGETHER, Demand.SAME_RANGES, Demand.SEES_PARTITIONS));

  /** For the top of a stage that fills a cache. */
  static final Above A_CACHE =
      new Above(
          EnumSet.of(
              Demand.FILLS_CACHE, Demand.KEYS_TOGETHER, Demand.SAME_RANGES, Demand.SEES_ORDER));

  /** For the top of a stage whose tasks each write one file. */
  static final Above A_WRITE = new Above(EnumSet.of(Demand.WRITES_FILES, Demand.SEES_ORDER));

  static final Above A_PARTITIONED_WRITE =
      new Above(
          EnumSet.of(Demand.WRITES_FILES, Demand.WRITES_PARTITIONED_FILES, Demand.SEES_ORDER));

  private final Set<Demand> demands;

  private Above(Set<Demand> demands) {
    this.demands = demands;
  }

  /** What a pipeline asks of its {@linkplain Pipelines#source source}. */
  static Above sourceOf(SparkPlan top) {
    return NOTHING.deriveForSource(top);
  }

  /**
   * What holds for the {@linkplain Pipelines#source source} of {@code top}, if this holds for it.
   */
  Above deriveForSource(SparkPlan top) {
    Above above = this;
    for (SparkPlan node : Pipelines.aboveSource(top).toList()) {
      above = above.through(node);
    }
    return above;
  }

  /** What holds for the children of {@code node}. */
  public Above through(SparkPlan node) {
    Set<Demand> below = EnumSet.copyOf(demands);
    if (requiresDistribution(node)) {
      below.add(Demand.KEYS_TOGETHER);
    }
    if (below.contains(Demand.KEYS_TOGETHER) && partitionedChildren(node) > 1) {
      below.add(Demand.SAME_RANGES);
    }
    if (!Plans.isDeterministic(node)) {
      below.add(Demand.NON_DETERMINISTIC);
      below.add(Demand.SEES_PARTITIONS);
    } else if (!isRowByRowOrGrouped(node)) {
      below.add(Demand.SEES_PARTITIONS);
    }
    if (seesPartitions() && Repartitions.follows(node)) {
      below.add(Demand.SEES_REPARTITION);
    }
    if (UserOrder.isObservedBy(node)) {
      below.add(Demand.OBSERVES_ORDER);
    } else if (node instanceof BaseAggregateExec || node instanceof EvenkeelPack) {
      below.remove(Demand.OBSERVES_ORDER);
    }
    if (demands.contains(Demand.OBSERVES_ORDER) && UserOrder.isUserSort(node)) {
      below.add(Demand.OBSERVES_USER_SORT);
    }
    if (ignoresOrder(node)) {
      below.remove(Demand.SEES_ORDER);
    } else if (!isRowByRow(node)) {
      below.add(Demand.SEES_ORDER);
    }
    if (node instanceof LimitExec) {
      below.add(Demand.STOPS_EARLY);
    } else if (node instanceof BaseAggregateExec) {
      below.remove(Demand.STOPS_EARLY);
    }
    return new Above(below);
  }

  Above withSameRanges() {
    Set<Demand> more = EnumSet.copyOf(demands);
    more.add(Demand.SAME_RANGES);
    return new Above(more);
  }

  public boolean needsKeysTogether() {
    return demands.contains(Demand.KEYS_TOGETHER);
  }

  public boolean needsSameRanges() {
    return demands.contains(Demand.SAME_RANGES);
  }

  public boolean seesPartitions() {
    return demands.contains(Demand.SEES_PARTITIONS);
  }

  boolean observesOrder() {
    return demands.contains(Demand.OBSERVES_ORDER);
  }

  boolean writesFiles() {
    return demands.contains(Demand.WRITES_FILES);
  }

  /** The same, once the splits below have been merged in their order. */
  Above withOrderedMerge() {
    Set<Demand> remaining = EnumSet.copyOf(demands);
    remaining.remove(Demand.OBSERVES_ORDER);
    return new Above(remaining);
  }

  public boolean stopsEarly() {
    return demands.contains(Demand.STOPS_EARLY);
  }

  public boolean nonDeterministic() {
    return demands.contains(Demand.NON_DETERMINISTIC);
  }

  /** Why the node's partitions must stay whole, if they must. */
  public Optional<Reason> vetoOnSplitting(SparkPlan node) {
    if (demands.contains(Demand.FILLS_CACHE)) {
      return Optional.of(Reason.SKEW_KEPT_FOR_CACHE);
    }
    if (needsKeysTogether()) {
      return Optional.of(Reason.SKEW_KEPT_FOR_PARENT);
    }
    if (demands.contains(Demand.OBSERVES_USER_SORT)) {
      return Optional.of(Reason.SKEW_KEPT_FOR_ORDER);
    }
    if (demands.contains(Demand.WRITES_PARTITIONED_FILES)) {
      return Optional.of(Reason.SKEW_KEPT_FOR_WRITE);
    }
    return demands.contains(Demand.SEES_REPARTITION)
            || (seesPartitions() && Repartitions.anyFeeds(node))
        ? Optional.of(Reason.SKEW_KEPT_FOR_REPARTITION)
        : Optional.empty();
  }

  /** Whether the node has an order that must be kept. */
  public boolean needsOrderOf(SparkPlan node) {
    // A projection may have dropped the columns by which the rows are still sorted.
    return demands.contains(Demand.SEES_ORDER)
        && (!node.outputOrdering().isEmpty() || UserOrder.isPresentIn(node));
  }

  static boolean requiresDistribution(SparkPlan node) {
    return Scala.list(node.requiredChildDistribution()).stream()
        .anyMatch(required ->
            !(required instanceof UnspecifiedDistribution$
                || required instanceof BroadcastDistribution));
  }

  private static long partitionedChildren(SparkPlan node) {
    return Scala.list(node.requiredChildDistribution()).stream()
        .filter(required -> !(required instanceof BroadcastDistribution))
        .count();
  }

  private static boolean ignoresOrder(SparkPlan node) {
    return node instanceof EvenkeelPack
        || (node instanceof HashAggregateExec && Lineage.keepsValuesReproducible(node));
  }

  private static boolean isRowByRow(SparkPlan node) {
    return node instanceof ProjectExec
        || node instanceof FilterExec
        || node instanceof EvenkeelKeyFilter
        || node instanceof ExpandExec
        || node instanceof GenerateExec
        || node instanceof UnionExec
        || node instanceof BroadcastHashJoinExec
        || node instanceof EvenkeelInput
        || node instanceof EvenkeelPack;
  }

  private static boolean isRowByRowOrGrouped(SparkPlan node) {
    return isRowByRow(node)
        || node instanceof BaseJoinExec
        || node instanceof BaseAggregateExec
        || node instanceof LimitExec
        || node instanceof TakeOrderedAndProjectExec;
  }
}
