package io.evenkeel.spark.filter;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.SavingsPlanner;
import io.evenkeel.core.plan.SavingsPlanner.Size;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.broadcast.BroadcastSmallSides;
import io.evenkeel.spark.broadcast.EvenkeelBroadcast;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.join.LateColumns;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.order.Turn;
import io.evenkeel.spark.savings.Sharing;
import io.evenkeel.spark.savings.Sizes;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.execution.ExecSubqueryExpression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Has each join's smaller side finished first, and then filters the larger by its keys.
 *
 * <pre>
 * until the smaller side is done       in the plan after that
 *
 * Join                                 Join
 * :- Exchange                          :- Exchange
 * :  +- EvenkeelWait                   :  +- EvenkeelKeyFilter
 * :     +- Scan                        :     +- Scan
 * +- EvenkeelFirst                     +- ShuffleQueryStage
 *    +- Exchange
 * </pre>
 */
public final class PassKeys {
  private final Settings settings;
  private final SavingsPlanner planner;
  private final Sharing sharing;
  private final Sizes sizes = new Sizes();
  private final boolean prunesPartitions;

  private PassKeys(SparkPlan root, Settings settings, SavingsPlanner planner) {
    sharing = new Sharing(root);
    this.settings = settings;
    this.planner = planner;
    prunesPartitions = Plans.nodes(root).anyMatch(Plans::hasDynamicPruning);
  }

  public static SparkPlan apply(SparkPlan plan, Settings settings, SavingsPlanner planner) {
    return settings.get(Setting.MODE) == Mode.ON && !Plans.isStreaming(plan)
        ? new PassKeys(plan, settings, planner).visit(plan)
        : plan;
  }

  /** AQE carries parts of a plan over into the next, and those must not bring old filters along. */
  public static SparkPlan undo(SparkPlan plan) {
    return Plans.rewriteUp(
        Turn.removeAll(plan),
        node -> node instanceof EvenkeelKeyFilter ? node.children().head() : node);
  }

  private SparkPlan visit(SparkPlan node) {
    // Spark prunes partitions by a broadcast only if that is the very plan that it expects.
    if (node instanceof BroadcastExchangeExec && prunesPartitions) {
      return node;
    }
    SparkPlan visited = Plans.mapChildren(node, this::visit);
    if (!(node instanceof EvenkeelHashJoin || node instanceof BroadcastHashJoinExec)
        || EquiJoin.in(node).isEmpty()
        || Plans.children(node).stream().noneMatch(Turn::canGoFirst)) {
      return visited;
    }
    Optional<Size> left = sizes.estimate(Plans.child(node, Side.LEFT));
    Optional<Size> right = sizes.estimate(Plans.child(node, Side.RIGHT));
    if (left.isEmpty() || right.isEmpty()) {
      return visited;
    }
    Side small =
        LateColumns.streamedSideOf(node)
            .map(Side::other)
            .orElse(left.get().rows() < right.get().rows() ? Side.LEFT : Side.RIGHT);
    return Turn.canGoFirst(Plans.child(node, small))
        ? new Pass(
                node, visited, small, small.pick(left, right).get(), small.pick(right, left).get())
            .rewrite()
        : visited;
  }

  /** One join. */
  private final class Pass {
    private final SparkPlan original;
    private final SparkPlan join;
    private final EquiJoin shape;
    private final Side small;
    private final Size smallSize;
    private final Size largeSize;
    private final SparkPlan first;
    private final SparkPlan large;
    private final Turn turn = new Turn();
    private final Map<Set<Integer>, KeySource> sources = new HashMap<>();
    private boolean holds;

    Pass(SparkPlan original, SparkPlan join, Side small, Size smallSize, Size largeSize) {
      this.original = original;
      this.join = join;
      this.small = small;
      this.smallSize = smallSize;
      this.largeSize = largeSize;
      shape = EquiJoin.in(join).orElseThrow();
      first = Plans.child(join, small);
      large = Plans.child(join, small.other());
    }

    SparkPlan rewrite() {
      SparkPlan changed = filtered().or(this::heldForBroadcast).orElse(large);
      SparkPlan rewritten = Plans.withChild(join, small.other(), changed);
      return holds ? Plans.withChild(rewritten, small, turn.first(first)) : rewritten;
    }

    private Optional<SparkPlan> filtered() {
      if (!settings.get(Setting.KEY_FILTER)
          || shape.output().emitsUnmatched(small.other())
          || !hasFixedKeys()) {
        return Optional.empty();
      }
      return new FilterPlacer(
              planner,
              sizes,
              smallSize,
              exchange -> !sharing.isOnlyFor(exchange, original),
              this::filterAt)
          .place(large, Descent.of(shape.keys(small.other())));
    }

    /**
     * A broadcast never changes. A shuffle's lost parts are computed again, and must be the same.
     */
    private boolean hasFixedKeys() {
      // A columnar broadcast is another engine's, and holds no table that we could read.
      boolean fixed =
          join instanceof BroadcastHashJoinExec
              ? !EvenkeelBroadcast.isTooLarge(first) && !first.supportsColumnar()
              : Lineage.givesSameKeys(first);
      // A subquery in a key is run only by the join's own node.
      return fixed && shape.keys(small).stream().noneMatch(ExecSubqueryExpression::hasSubquery);
    }

    private SparkPlan filterAt(SparkPlan node, Descent descent) {
      if (!(first instanceof ExchangeQueryStageExec stage && stage.isMaterialized())) {
        return descent.exchanges() == 0 ? node : holding(node);
      }
      KeySource source =
          sources.computeIfAbsent(
              descent.keys().keySet(),
              parts -> new KeySource(stage, parts.stream().map(shape.keys(small)::get).toList()));
      return new EvenkeelKeyFilter(
          List.copyOf(descent.keys().values()), source, descent.grain(), node);
    }

    private Optional<SparkPlan> heldForBroadcast() {
      boolean worthwhile =
          large instanceof EvenkeelExchange
              && !(first instanceof QueryStageExec stage && stage.isMaterialized())
              && BroadcastSmallSides.isAllowed(join, small, settings)
              && planner.mayBecomeBroadcast(
                  smallSize.rows(),
                  smallSize.rows() * RowEstimates.bytesPerRow(first),
                  largeSize.rows());
      return worthwhile
          ? Optional.of(Plans.mapChildren(large, pack -> Plans.mapChildren(pack, this::holding)))
          : Optional.empty();
    }

    private SparkPlan holding(SparkPlan node) {
      holds = true;
      return turn.holding(node);
    }
  }
}
