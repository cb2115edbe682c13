package io.evenkeel.spark.broadcast;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.balance.Above;
import io.evenkeel.spark.balance.EvenkeelMerge;
import io.evenkeel.spark.hints.Hints;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.join.JoinTactics;
import io.evenkeel.spark.join.LateColumns;
import io.evenkeel.spark.output.EvenkeelRebalance;
import io.evenkeel.spark.savings.PartitionCounts;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import io.evenkeel.spark.search.Method;
import io.evenkeel.spark.search.SearchTactics;
import io.evenkeel.spark.window.EvenkeelWindow;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Keeps a side that is small on disk and huge in memory away from the driver. AQE would reject a
 * plan with new exchanges, so the join that takes over shuffles for itself.
 *
 * <pre>
 * BroadcastHashJoin                       EvenkeelShuffledJoin
 * :- Scan a                               :- Scan a
 * +- BroadcastQueryStage             =>   +- Scan b
 *    +- EvenkeelBroadcast, too large
 *       +- Scan b
 * </pre>
 */
public final class GuardBroadcasts {
  private static final TreeNodeTag<Boolean> GUARDED = new TreeNodeTag<>("evenkeel_guarded");

  /**
   * Building and serialising a hash table takes several times its size, and queries run side by
   * side.
   */
  private static final int HEAP_SHARES = 16;

  private GuardBroadcasts() {}

  /** Marks the broadcasts that Spark chose by a guess, and whose joins we could shuffle. */
  public static SparkPlan choose(SparkPlan plan, Settings settings) {
    if (settings.applies(Setting.BROADCAST_GUARD) && !Plans.isStreaming(plan)) {
      Plans.nodes(plan)
          .filter(GuardBroadcasts::mayBeShuffled)
          .flatMap(join -> Plans.children(join).stream())
          .filter(
              side -> side instanceof BroadcastExchangeExec exchange && isGuessed(exchange.child()))
          .forEach(exchange -> exchange.setTagValue(GUARDED, true));
    }
    return plan;
  }

  /** Puts a limit on a stage that is a marked broadcast. */
  public static SparkPlan limit(SparkPlan stage, Settings settings) {
    if (!(stage instanceof BroadcastExchangeExec exchange
        && stage.getTagValue(GUARDED).isDefined())) {
      return stage;
    }
    long affordable =
        Math.min(
            settings.get(Setting.MAX_BROADCAST_BYTES),
            Runtime.getRuntime().maxMemory() / HEAP_SHARES);
    SparkPlan ours =
        new EvenkeelBroadcast(
            exchange.mode(),
            Math.max(affordable, stage.conf().autoBroadcastJoinThreshold()),
            exchange.child());
    ours.copyTagsFrom(stage);
    return ours;
  }

  /** Replaces the stage's joins whose broadcast has passed its limit. */
  public static SparkPlan shuffleInstead(SparkPlan stage, Settings settings, PlannerLimits limits) {
    return Plans.nodes(stage).anyMatch(EvenkeelBroadcast::isTooLarge)
        ? visit(stage, Above.NOTHING, settings, limits)
        : stage;
  }

  private static SparkPlan visit(
      SparkPlan node, Above above, Settings settings, PlannerLimits limits) {
    Above below =
        node instanceof Exchange
            ? Above.NOTHING
            : indexesInputPartitions(node) ? Above.A_JOIN : above.through(node);
    SparkPlan visited = Plans.mapChildren(node, child -> visit(child, below, settings, limits));
    boolean replaces =
        Plans.children(node).stream().anyMatch(EvenkeelBroadcast::isTooLarge)
            && mayBeShuffled(node)
            && above.vetoOnSplitting(node).isEmpty()
            && !above.nonDeterministic()
            && !above.needsOrderOf(node);
    return replaces ? shuffled(visited, settings, limits) : visited;
  }

  /** The layouts of these nodes are final, and a shuffled join below has other partitions. */
  private static boolean indexesInputPartitions(SparkPlan node) {
    return node instanceof EvenkeelHashJoin
        || node instanceof EvenkeelWindow
        || node instanceof EvenkeelMerge
        || node instanceof EvenkeelRebalance;
  }

  private static SparkPlan shuffled(SparkPlan join, Settings settings, PlannerLimits limits) {
    EquiJoin shape = EquiJoin.in(join).orElseThrow();
    Side streamed = LateColumns.streamedSideOf(join).orElseThrow();
    SparkPlan stream =
        Plans.rewriteUp(Plans.child(join, streamed), GuardBroadcasts::withoutPruningByBroadcast);
    SparkPlan table = inputOf((BroadcastQueryStageExec) Plans.child(join, streamed.other()));
    int partitions =
        Math.max(
            join.conf().numShufflePartitions(),
            PartitionCounts.forInputsOf(stream, settings, limits));
    SearchTactics tactics =
        new SearchTactics(Method.KEY, null, streamed, partitions, limits, JoinTactics.of(settings));
    SparkPlan ours =
        EvenkeelSearchJoin.over(
            shape.type(),
            shape.wholeCondition(),
            tactics,
            streamed.pick(stream, table),
            streamed.pick(table, stream));
    ours.copyTagsFrom(join);
    return ours;
  }

  /** What the stage would have broadcast, with the stage's columns and before code generation. */
  private static SparkPlan inputOf(BroadcastQueryStageExec stage) {
    SparkPlan input =
        Plans.rewriteUp(
            ((EvenkeelBroadcast) stage.broadcast()).child(),
            node ->
                node instanceof WholeStageCodegenExec || node instanceof InputAdapter
                    ? node.children().head()
                    : node);
    List<Attribute> given = Plans.output(input);
    List<Attribute> wanted = Plans.output(stage);
    return Expressions.areSame(given, wanted)
        ? input
        : new ProjectExec(
            Scala.seq(
                IntStream.range(0, given.size())
                    .mapToObj(i -> Expressions.named(given.get(i), wanted.get(i)))
                    .toList()),
            input);
  }

  /** Dynamic partition pruning would ask for the broadcast after all. */
  private static SparkPlan withoutPruningByBroadcast(SparkPlan node) {
    return Plans.mapExpressions(
        node,
        test ->
            test instanceof DynamicPruningExpression
                ? new DynamicPruningExpression(Literal.TrueLiteral())
                : test);
  }

  private static boolean mayBeShuffled(SparkPlan join) {
    return join instanceof BroadcastHashJoinExec
        && EquiJoin.in(join).isPresent()
        && !Hints.choosesStrategy(join);
  }

  /** The side may have to be computed twice, so it must have no effects. */
  private static boolean isGuessed(SparkPlan side) {
    return !(side instanceof QueryStageExec || side instanceof LocalTableScanExec)
        && Plans.nodes(side)
            .allMatch(node -> Plans.isDeterministic(node) && !(node instanceof CollectMetricsExec));
  }
}
