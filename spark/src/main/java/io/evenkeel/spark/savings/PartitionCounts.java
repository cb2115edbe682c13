package io.evenkeel.spark.savings;

import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.SavingsPlanner;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.balance.Repartitions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.interop.SparkNodes;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.PartitioningCollection;
import org.apache.spark.sql.catalyst.plans.physical.RangePartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.ObjectProducerExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ValidateRequirements;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Gives a query's exchanges a number of partitions that fits its input and the cluster, where Spark
 * would give them its default. Like that setting it is one number, so that exchanges stay lined up
 * and can be reused. Each broadcast side has its own, as it may also be planned alone for dynamic
 * partition pruning, and must then come out the same.
 */
public final class PartitionCounts {
  private static final TreeNodeTag<Boolean> CHOSEN =
      new TreeNodeTag<>("evenkeel_partitions_chosen");

  private PartitionCounts() {}

  public static SparkPlan apply(SparkPlan plan, Settings settings, PlannerLimits limits) {
    return isOursToChoose(plan, settings) ? choose(plan, limits) : plan;
  }

  /** For a join that shuffles its inputs itself. */
  public static int forInputsOf(SparkPlan join, Settings settings, PlannerLimits limits) {
    return isOursToChoose(join, settings)
        ? fitting(List.of(join), limits)
        : join.conf().numShufflePartitions();
  }

  public static boolean wasChosen(SparkPlan exchange) {
    return exchange.getTagValue(CHOSEN).isDefined();
  }

  private static boolean isOursToChoose(SparkPlan plan, Settings settings) {
    SQLConf conf = plan.conf();
    return settings.applies(Setting.AUTO_PARTITIONS)
        && !conf.contains(SQLConf.SHUFFLE_PARTITIONS().key())
        && !conf.contains(SQLConf.COALESCE_PARTITIONS_INITIAL_PARTITION_NUM().key())
        && conf.coalesceShufflePartitionsEnabled()
        && !Plans.isStreaming(plan);
  }

  @SuppressWarnings("ReferenceEquality") // An unchanged plan is the same instance.
  private static SparkPlan choose(SparkPlan scope, PlannerLimits limits) {
    List<SparkPlan> nodes = nodesOf(scope).toList();
    List<SparkPlan> open = nodes.stream().filter(PartitionCounts::hasDefaultCount).toList();
    int unchanged = scope.conf().numShufflePartitions();
    if (nodes.stream().anyMatch(Repartitions::asksForDefaultCount)) {
      return scope;
    }
    int count =
        nodes.stream()
            .filter(node ->
                node instanceof ShuffleQueryStageExec stage
                    && wasChosen((SparkPlan) stage.shuffle()))
            .map(stage -> stage.outputPartitioning().numPartitions())
            .max(Integer::compare)
            .orElseGet(() -> open.isEmpty() ? unchanged : fitting(open, limits));
    SparkPlan changed = rewrite(scope, count, limits);
    // An exchange may have been lined up with a table or a repartition that has the default count.
    if (changed != scope && !ValidateRequirements.validate(changed)) {
      return scope;
    }
    return removeRedundantExchanges(changed, count);
  }

  private static SparkPlan rewrite(SparkPlan node, int count, PlannerLimits limits) {
    SparkPlan rewritten =
        Plans.mapChildren(
            node,
            child ->
                node instanceof BroadcastExchangeExec
                    ? choose(child, limits)
                    : rewrite(child, count, limits));
    if (!(rewritten instanceof ShuffleExchangeExec exchange
        && isAddedBySpark(exchange)
        && (hasDefaultCount(exchange) || exchange.outputPartitioning().numPartitions() == count))) {
      return rewritten;
    }
    SparkPlan chosen =
        exchange.outputPartitioning().numPartitions() == count
            ? exchange
            : SparkNodes.withPartitions(exchange, count);
    chosen.setTagValue(CHOSEN, true);
    return chosen;
  }

  /**
   * In a later plan, Spark adds an exchange wherever a stage of ours meets its default count.
   *
   * @param node must be valid, since {@code outputPartitioning} throws for an inner join whose
   *     sides have different partition counts
   */
  private static SparkPlan removeRedundantExchanges(SparkPlan node, int count) {
    if (node instanceof BroadcastExchangeExec) {
      return node;
    }
    SparkPlan rewritten = Plans.mapChildren(node, child -> removeRedundantExchanges(child, count));
    return rewritten instanceof ShuffleExchangeExec exchange
            && isAddedBySpark(exchange)
            && exchange.outputPartitioning().numPartitions() == count
            && gives(exchange.child().outputPartitioning(), exchange.outputPartitioning())
        ? exchange.child()
        : rewritten;
  }

  private static boolean gives(Partitioning given, Partitioning wanted) {
    return given instanceof PartitioningCollection several
        ? Scala.list(several.partitionings()).stream().anyMatch(one -> gives(one, wanted))
        : given instanceof HashPartitioning hashed
            && wanted instanceof HashPartitioning other
            && hashed.semanticEquals(other);
  }

  private static int fitting(List<SparkPlan> shuffled, PlannerLimits limits) {
    DoubleSummaryStatistics bytes =
        shuffled.stream()
            .mapToDouble(node -> RowEstimates.of(node) * RowEstimates.bytesPerRow(node))
            .summaryStatistics();
    SQLConf conf = shuffled.get(0).conf();
    SavingsPlanner planner = new SavingsPlanner(limits);
    // AQE coalesces the inputs of a stage together, so their sum bounds its task count.
    int count =
        planner.raiseForGrowth(
            planner.partitionsFor(bytes.getMax()),
            bytes.getSum() / getMinCoalescedBytes(conf),
            conf.numShufflePartitions());
    boolean mayBeLarger =
        shuffled.stream()
            .flatMap(node -> Plans.children(node).stream())
            .flatMap(Plans::nodes)
            .anyMatch(PartitionCounts::hidesItsSize);
    return mayBeLarger ? Math.max(count, conf.numShufflePartitions()) : count;
  }

  private static double getMinCoalescedBytes(SQLConf conf) {
    return ((Number) conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE())).doubleValue();
  }

  private static boolean hidesItsSize(SparkPlan node) {
    return node.children().isEmpty()
        ? RowEstimates.ofLeaf(node).isEmpty()
        : node instanceof GenerateExec
            || node instanceof ObjectProducerExec
            || node instanceof EvenkeelSearchJoin
            || (node instanceof BaseJoinExec join && join.leftKeys().isEmpty());
  }

  private static Stream<SparkPlan> nodesOf(SparkPlan scope) {
    return scope instanceof BroadcastExchangeExec
        ? Stream.empty()
        : Stream.concat(
            Stream.of(scope), Plans.children(scope).stream().flatMap(PartitionCounts::nodesOf));
  }

  private static boolean hasDefaultCount(SparkPlan node) {
    return node instanceof ShuffleExchangeExec exchange
        && isAddedBySpark(exchange)
        && exchange.outputPartitioning().numPartitions() == node.conf().numShufflePartitions();
  }

  private static boolean isAddedBySpark(ShuffleExchangeExec exchange) {
    return exchange.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
        && (exchange.outputPartitioning() instanceof HashPartitioning
            || exchange.outputPartitioning() instanceof RangePartitioning);
  }
}
