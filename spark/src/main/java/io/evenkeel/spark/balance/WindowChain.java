package io.evenkeel.spark.balance;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.Layout;
import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.StoredOutputPlanner;
import io.evenkeel.core.plan.WindowLayout;
import io.evenkeel.core.plan.WindowLayout.Ties;
import io.evenkeel.core.plan.WindowPlanner;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.aggregate.SortedAggregates;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.output.UserOrder;
import io.evenkeel.spark.window.EvenkeelWindow;
import io.evenkeel.spark.window.WindowRecipe;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * A window and the windows and joins that feed it in the same stage. Where the lowest splits a
 * partition, each window above cuts it anew by its own order.
 */
final class WindowChain {
  /** Plans what lies below the chain. */
  interface Below {
    /** Returns the join's layout, unless there was nothing to plan by. */
    Optional<Layout> planJoin(EvenkeelHashJoin join, Above above);

    void visit(SparkPlan node, Above above);
  }

  private final Edits edits;
  private final PlannerLimits limits;
  private final Settings settings;
  private final Below below;

  /** What is asked of the stage's partitions from above any merge. */
  private final Above aboveAll;

  /** Finding one walks all that the window depends on. */
  private final IdentityHashMap<EvenkeelWindow, Optional<Ties>> knownTies = new IdentityHashMap<>();

  WindowChain(Edits edits, PlannerLimits limits, Settings settings, Below below, Above aboveAll) {
    this.edits = edits;
    this.limits = limits;
    this.settings = settings;
    this.below = below;
    this.aboveAll = aboveAll;
  }

  /** Returns the window's layout, unless there was nothing to plan by. */
  Optional<Layout> plan(EvenkeelWindow window, Above above) {
    return plan(window, veto(window, above));
  }

  private Optional<Layout> plan(EvenkeelWindow window, Optional<Reason> veto) {
    Optional<ShuffleRead> read = ShuffleRead.of(window.child());
    Optional<WindowLayout> layout =
        read.isPresent()
            ? Optional.of(ofShuffle(window, read.get(), veto))
            : ofPipeline(window, veto);
    layout.ifPresent(
        chosen -> edits.add(window, edited -> ((EvenkeelWindow) edited).withLayout(chosen)));
    return layout.map(Layout.class::cast);
  }

  private Optional<Reason> veto(EvenkeelWindow window, Above above) {
    if (!settings.applies(Setting.SKEW_SPLIT)) {
      return Optional.of(Reason.SKEW_SWITCHED_OFF);
    }
    return above
        .vetoOnSplitting(window)
        .or(() -> findOrderVeto(window, above))
        .or(() -> Optional.of(Reason.SKEW_KEPT_FOR_LIMIT).filter(any -> above.stopsEarly()))
        .or(() -> Optional.of(Reason.SKEW_KEPT_FOR_RETRY).filter(any -> tiesOf(window).isEmpty()));
  }

  /** An operator above may rely on the window's order, and the window's ties on a sort below it. */
  private static Optional<Reason> findOrderVeto(EvenkeelWindow window, Above above) {
    boolean isObserved =
        (above.observesOrder() && UserOrder.isOrderedWindow(window))
            || (!window.recipe().spec().ignoresTies()
                && Pipelines.aboveSource(window.child()).anyMatch(UserOrder::isUserSort));
    return isObserved ? Optional.of(Reason.SKEW_KEPT_FOR_ORDER) : Optional.empty();
  }

  private WindowLayout ofShuffle(
      EvenkeelWindow window, ShuffleRead unedited, Optional<Reason> veto) {
    EvenkeelExchange exchange = unedited.exchange();
    WindowPlanner planner =
        new WindowPlanner(
            new JoinInput.Shuffled(
                exchange.batches().statistics(), exchange.nullKeyPartition(), false),
            limits);
    // An enclosing join may have changed the ranges already.
    List<PartitionRange> ranges =
        ShuffleRead.of(edits.applyTo(window.child())).orElseThrow().ranges();
    if (settings.applies(Setting.SKEW_SPLIT) && !aboveAll.needsSameRanges()) {
      List<PartitionRange> refined = planner.refine(ranges);
      if (aboveAll.writesFiles()) {
        refined =
            StoredOutputPlanner.isolateSplitRanges(
                ranges, refined, List.of(layOut(window, planner, refined, veto)));
      }
      ranges = edits.changeRanges(window, ranges, refined);
    }
    return layOut(window, planner, ranges, veto);
  }

  private WindowLayout layOut(
      EvenkeelWindow window,
      WindowPlanner planner,
      List<PartitionRange> ranges,
      Optional<Reason> veto) {
    return veto.isPresent()
        ? planner.keepWhole(ranges, veto.get())
        : planner.cut(ranges, tiesOf(window).orElseThrow(), window.recipe().spec().outlineRows());
  }

  private Optional<WindowLayout> ofPipeline(EvenkeelWindow window, Optional<Reason> veto) {
    SparkPlan source = Pipelines.source(window.child());
    Above between =
        (aboveAll.writesFiles() ? Above.A_WRITE : Above.NOTHING).deriveForSource(window.child());
    Optional<Layout> split = Optional.empty();
    if (source instanceof EvenkeelWindow lower) {
      split = plan(lower, veto.or(() -> veto(lower, between)));
    } else if (source instanceof EvenkeelHashJoin join && veto.isEmpty()) {
      split = below.planJoin(join, aboveAll.needsSameRanges() ? between.withSameRanges() : between);
    } else {
      below.visit(window.child(), aboveAll.through(window));
    }
    return split
        .filter(Layout::scattersKeys)
        .map(layout -> WindowPlanner.after(layout, tiesOf(window).orElseThrow()));
  }

  /** Empty if a retry might give the window other rows than its outlines were made from. */
  private Optional<Ties> tiesOf(EvenkeelWindow window) {
    // Not computeIfAbsent, since finding them may add those of a lower window.
    Optional<Ties> ties = knownTies.get(window);
    if (ties == null) {
      ties = findTies(window);
      knownTies.put(window, ties);
    }
    return ties;
  }

  private Optional<Ties> findTies(EvenkeelWindow window) {
    Optional<ShuffleRead> read = ShuffleRead.of(window.child());
    if (read.isPresent()) {
      SparkPlan mapSide = read.get().exchange().child();
      if (window.recipe().purpose() == WindowRecipe.Purpose.AGGREGATE) {
        return Optional.of(Ties.UNBROKEN).filter(any -> repeatsValues(mapSide));
      }
      if (Lineage.repeatsInOrder(mapSide)) {
        return Optional.of(Ties.BY_ARRIVAL);
      }
      // Jobs do count on ties following an earlier ORDER BY, though SQL does not promise it.
      boolean needsArrival =
          Lineage.isSortedByUser(mapSide) && !window.recipe().spec().ignoresTies();
      return Optional.of(Ties.BY_CONTENT)
          .filter(any -> !needsArrival && Lineage.isReproducible(mapSide));
    }
    SparkPlan source = Pipelines.source(window.child());
    if (source instanceof EvenkeelWindow lower) {
      // The pieces of a cut window come in a fixed order.
      boolean keepsValues =
          Pipelines.aboveSource(window.child()).allMatch(Lineage::keepsValuesReproducible);
      return tiesOf(lower).filter(any -> keepsValues).map(any -> Ties.BY_ARRIVAL);
    }
    return Optional.of(Ties.BY_CONTENT).filter(any -> Lineage.isReproducible(window.child()));
  }

  /**
   * An aggregate's window reads only how often each value comes, however rows were merged before.
   */
  private static boolean repeatsValues(SparkPlan mapSide) {
    SparkPlan counter =
        Plans.nodes(mapSide).filter(SortedAggregates::countsValues).findFirst().orElse(mapSide);
    return Lineage.followsFromOrder(counter) && Lineage.isReproducible(counter.children().head());
  }
}
