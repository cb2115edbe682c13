package io.evenkeel.spark.broadcast;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.SavingsPlanner;
import io.evenkeel.core.plan.SavingsPlanner.Size;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.hints.Hints;
import io.evenkeel.spark.interop.Line;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.SparkNodes;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.output.JoinConsumers;
import io.evenkeel.spark.savings.Sizes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Broadcasts a side whose finished shuffle is larger than Spark's threshold, but still small. If
 * the other side has been held back, it is then never shuffled.
 *
 * <pre>
 * SortMergeJoin                 BroadcastHashJoin
 * :- Scan                  =>   :- Scan
 * +- ShuffleQueryStage          +- ShuffleQueryStage
 * </pre>
 */
public final class BroadcastSmallSides {
  private static final List<String> THRESHOLDS =
      List.of(
          SQLConf.AUTO_BROADCASTJOIN_THRESHOLD().key(),
          SQLConf.ADAPTIVE_AUTO_BROADCASTJOIN_THRESHOLD().key());

  private BroadcastSmallSides() {}

  public static SparkPlan apply(SparkPlan plan, Settings settings, SavingsPlanner planner) {
    return Plans.rewriteUp(
        plan,
        node ->
            node instanceof ShuffledJoin join
                ? Stream.of(Side.RIGHT, Side.LEFT)
                    .filter(side ->
                        isAllowed(node, side, settings) && pays(node, side, settings, planner))
                    .findFirst()
                    .map(side -> SparkNodes.broadcastJoin(join, side))
                    .orElse(node)
                : node);
  }

  /** Whether the join type and the user's settings and hints let us broadcast that side. */
  public static boolean isAllowed(SparkPlan join, Side side, Settings settings) {
    return settings.applies(Setting.MEASURED_BROADCAST)
        && THRESHOLDS.stream().noneMatch(join.conf()::contains)
        && !Hints.choosesStrategy(join)
        // A broadcast join neither groups the rows by key nor hides the streamed side's file.
        && !JoinConsumers.get(join).storesOrder()
        && !JoinConsumers.get(join).readsInputFile()
        && EquiJoin.in(join)
            // Spark's broadcast join compares the keys' bytes as they are.
            .filter(shape ->
                !shape.output().judges(side)
                    && shape.keys(side).stream()
                        .allMatch(key -> Line.isBinaryStable(key.dataType())))
            .isPresent();
  }

  private static boolean pays(
      SparkPlan join, Side side, Settings settings, SavingsPlanner planner) {
    if (!(Plans.child(join, side) instanceof ShuffleQueryStageExec stage
        && stage.isMaterialized()
        && stage.shuffle() instanceof EvenkeelExchange exchange)) {
      return false;
    }
    ExchangeStatistics small = exchange.batches().statistics();
    long rowsOfTopKey = small.keyRows().values().stream().max(Long::compare).orElse(1L);
    double bytes = stage.getRuntimeStatistics().sizeInBytes().doubleValue();
    // Only the rows that pass the key filter would be shuffled.
    boolean filters =
        settings.get(Setting.KEY_FILTER)
            && !EquiJoin.in(join).orElseThrow().output().emitsUnmatched(side.other());
    double passing = filters ? Sizes.of(stage).map(Size::share).orElse(1.0) : 1;
    return Sizes.of(Plans.child(join, side.other()))
        .filter(stream ->
            planner.isWorthBroadcasting(
                (double) small.totalRows(), bytes, rowsOfTopKey, passing * stream.rows()))
        .isPresent();
  }
}
