package io.evenkeel.spark;

import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.SavingsPlanner;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.aggregate.FuseAggregates;
import io.evenkeel.spark.aggregate.SortedAggregates;
import io.evenkeel.spark.balance.Repartitions;
import io.evenkeel.spark.balance.SkewObserver;
import io.evenkeel.spark.balance.StageBalancer;
import io.evenkeel.spark.broadcast.BroadcastSmallSides;
import io.evenkeel.spark.broadcast.GuardBroadcasts;
import io.evenkeel.spark.combine.CombineBeforeShuffle;
import io.evenkeel.spark.combine.SeparateAggregates;
import io.evenkeel.spark.filter.EvenkeelSkip;
import io.evenkeel.spark.filter.PassKeys;
import io.evenkeel.spark.hints.ResolveHints;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Rules;
import io.evenkeel.spark.order.Turn;
import io.evenkeel.spark.output.EvenkeelRestoreOrder;
import io.evenkeel.spark.output.JoinConsumers;
import io.evenkeel.spark.output.StoredOutput;
import io.evenkeel.spark.report.Reporter;
import io.evenkeel.spark.rules.HideJoinOrder;
import io.evenkeel.spark.rules.PackFromVectors;
import io.evenkeel.spark.rules.ReplaceJoins;
import io.evenkeel.spark.rules.ReplaceNestedLoops;
import io.evenkeel.spark.savings.ClusterLimits;
import io.evenkeel.spark.savings.EvenkeelUnshuffled;
import io.evenkeel.spark.savings.PartitionCounts;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import io.evenkeel.spark.window.ReplaceWindows;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.execution.SparkPlan;

/** Adds Evenkeel's rules to a session. {@code EvenkeelExtension} calls it by reflection. */
public final class Installer {
  private Installer() {}

  public static void install(SparkSessionExtensions extensions) {
    SqlFunctions.register(extensions);
    Rules rules = new Rules(extensions);
    FailOpen guard = new FailOpen();
    Reporter reporter = new Reporter();
    rules.whileResolving(
        "EvenkeelResolveHints",
        guard.around((session, plan, settings) ->
            settings.get(Setting.MODE) == Mode.OFF ? plan : ResolveHints.apply(plan)));
    rules.afterOperatorRules(
        "EvenkeelSeparateAggregates",
        guard.around((session, plan, settings) -> SeparateAggregates.apply(plan, settings)));

    rules.afterStrategies(
        "EvenkeelStartAfresh",
        guard.around((session, plan, settings) -> Repartitions.note(PassKeys.undo(plan))));
    rules.afterStrategies(
        "EvenkeelTagJoinConsumers",
        guard.around((session, plan, settings) ->
            settings.get(Setting.MODE) == Mode.OFF ? plan : JoinConsumers.tagJoins(plan)));
    rules.afterStrategies(
        "EvenkeelReplaceNestedLoops", guard.around(Installer::replaceNestedLoops));
    rules.afterStrategies(
        "EvenkeelBroadcastSmallSides",
        guard.around((session, plan, settings) ->
            BroadcastSmallSides.apply(plan, settings, savings(session, settings))));
    rules.afterStrategies(
        "EvenkeelHideJoinOrder",
        guard.around((session, plan, settings) -> HideJoinOrder.apply(plan, settings)));

    rules.beforeStages("EvenkeelPartitionCounts", guard.around(Installer::choosePartitionCounts));
    rules.beforeStages(
        "EvenkeelReplaceJoins",
        guard.around(
            (session, plan, settings) -> ReplaceJoins.apply(plan, settings), ReplaceJoins::giveUp));
    rules.beforeStages(
        "EvenkeelReplaceWindows",
        guard.around((session, plan, settings) -> ReplaceWindows.apply(plan, settings)));
    rules.beforeStages(
        "EvenkeelSortedAggregates",
        guard.around((session, plan, settings) ->
            SortedAggregates.apply(plan, settings, savings(session, settings))));
    rules.beforeStages(
        "EvenkeelCombineBeforeShuffle",
        guard.around((session, plan, settings) -> CombineBeforeShuffle.apply(plan, settings)));
    rules.beforeStages(
        "EvenkeelGuardBroadcasts",
        guard.around((session, plan, settings) -> GuardBroadcasts.choose(plan, settings)));
    rules.beforeStages(
        "EvenkeelPassKeys",
        guard.around((session, plan, settings) ->
            PassKeys.apply(plan, settings, savings(session, settings))));

    rules.beforeStages(
        "EvenkeelMarkStoredOutput",
        guard.around((session, plan, settings) ->
            settings.get(Setting.MODE) == Mode.ON ? StoredOutput.markRoot(plan) : plan));
    rules.onStage("EvenkeelBalanceStage", guard.around(Installer::balance));
    rules.onEveryStage(
        "EvenkeelBalanceCachedStage",
        guard.around((session, plan, settings) ->
            StoredOutput.isFixedCacheStage(plan) ? balance(session, plan, settings) : plan));
    rules.aroundTransitions(
        "EvenkeelFinishStage",
        guard.around(Installer::finish),
        guard.around((session, plan, settings) -> {
          reporter.report(session, plan, settings);
          return EvenkeelUnshuffled.insertAll(PackFromVectors.apply(plan));
        }));
  }

  /** The changes that AQE must not see when it plans again. */
  private static SparkPlan finish(SparkSession session, SparkPlan stage, Settings settings) {
    // A query with only a cartesian product never starts AQE, so its rule runs here as well.
    SparkPlan plan = Turn.removeAll(stage);
    if (settings.get(Setting.MODE) != Mode.OFF && !Plans.isStreaming(plan)) {
      plan = replaceNestedLoops(session, JoinConsumers.tagJoinsIfUntagged(plan), settings);
    }
    plan = GuardBroadcasts.shuffleInstead(plan, settings, limits(session, settings));
    plan =
        Plans.rewriteUp(
            plan, node -> node instanceof EvenkeelSearchJoin join ? join.withLateColumns() : node);
    long maxSortBytes = settings.get(Setting.MAX_TABLE_BYTES);
    plan =
        Plans.rewriteUp(
            plan,
            node ->
                node instanceof EvenkeelSearchJoin join
                    ? EvenkeelRestoreOrder.wrapIfStored(join, maxSortBytes)
                    : node);
    plan = EvenkeelSkip.insertAll(FuseAggregates.apply(plan, settings));
    return GuardBroadcasts.limit(plan, settings);
  }

  /** The partition count decides the number of files, so a stored result keeps Spark's. */
  private static SparkPlan choosePartitionCounts(
      SparkSession session, SparkPlan plan, Settings settings) {
    return StoredOutput.isStored(plan)
        ? plan
        : PartitionCounts.apply(plan, settings, limits(session, settings));
  }

  private static SparkPlan replaceNestedLoops(
      SparkSession session, SparkPlan plan, Settings settings) {
    return ReplaceNestedLoops.apply(plan, settings, limits(session, settings));
  }

  private static SparkPlan balance(SparkSession session, SparkPlan stage, Settings settings) {
    Mode mode = settings.get(Setting.MODE);
    if (mode == Mode.OBSERVE && settings.get(Setting.SKEW_SPLIT)) {
      SkewObserver.observe(stage, limits(session, settings));
    }
    return mode == Mode.ON
        ? StageBalancer.balance(Turn.removeAll(stage), settings, limits(session, settings))
        : stage;
  }

  private static SavingsPlanner savings(SparkSession session, Settings settings) {
    return new SavingsPlanner(limits(session, settings));
  }

  private static PlannerLimits limits(SparkSession session, Settings settings) {
    return ClusterLimits.create(
        session.sparkContext().conf(), session.sparkContext().defaultParallelism(), settings);
  }
}
