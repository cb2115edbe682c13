package io.evenkeel.spark.balance;

import io.evenkeel.core.plan.Layout;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.balance.Pipelines.AggregatedJoin;
import io.evenkeel.spark.broadcast.EvenkeelBroadcast;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.join.JoinTactics;
import io.evenkeel.spark.output.EvenkeelRebalance;
import io.evenkeel.spark.output.StoredOutput;
import io.evenkeel.spark.output.WritePartitioning;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import io.evenkeel.spark.window.EvenkeelWindow;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/** Walks a stage from its top, and has its joins and windows evened out. */
public final class StageBalancer implements WindowChain.Below {
  private static final List<Class<?>> SPLITTABLE =
      List.of(EvenkeelHashJoin.class, EvenkeelWindow.class, BroadcastHashJoinExec.class);

  private final Settings settings;
  private final PlannerLimits limits;
  private final Edits edits = new Edits();

  private StageBalancer(Settings settings, PlannerLimits limits) {
    this.settings = settings;
    this.limits = limits;
  }

  public static SparkPlan balance(SparkPlan stage, Settings settings, PlannerLimits limits) {
    StageBalancer balancer = new StageBalancer(settings, limits);
    if (StoredOutput.isWriteStage(stage)) {
      balancer.visitWrite(stage);
    } else {
      balancer.visit(stage, StoredOutput.isFixedCacheStage(stage) ? Above.A_CACHE : Above.NOTHING);
    }
    return balancer.edits.applyTo(stage);
  }

  /**
   * Under a partitioned write, a join or a window is split only if its splits can be rebalanced.
   */
  private void visitWrite(SparkPlan stage) {
    // A source may run queries of its own to describe its table, and those must not ask again.
    boolean maySplit = Plans.nodes(stage).anyMatch(node -> Lineage.isAny(node, SPLITTABLE));
    WritePartitioning partitioning =
        maySplit ? WritePartitioning.findCurrent() : WritePartitioning.NONE;
    if (!partitioning.isPartitioned()) {
      visit(stage, Above.A_WRITE);
      return;
    }
    SparkPlan input = stage;
    Above above = Above.A_WRITE;
    while (input instanceof DataWritingCommandExec
        || input instanceof WriteFilesExec
        || (input instanceof SortExec sort && !sort.global())) {
      above = above.through(input);
      input = input.children().head();
    }
    SparkPlan source = Pipelines.source(input);
    Optional<List<Expression>> columns = partitioning.resolveColumns(input);
    if (columns.isEmpty()
        || !(source instanceof EvenkeelHashJoin || source instanceof EvenkeelWindow)
        || Pipelines.aboveSource(input).anyMatch(SortExec.class::isInstance)) {
      visit(stage, Above.A_PARTITIONED_WRITE);
      return;
    }
    Above aboveSource = above.deriveForSource(input);
    Optional<Layout> layout =
        source instanceof EvenkeelWindow window
            ? chain(aboveSource).plan(window, aboveSource)
            : planJoin((EvenkeelHashJoin) source, aboveSource);
    if (layout.filter(Layout::scattersKeys).isPresent()) {
      edits.add(
          input,
          edited ->
              new EvenkeelRebalance(
                  columns.get(), layout.get(), source instanceof EvenkeelWindow, edited));
    }
  }

  @Override
  public Optional<Layout> planJoin(EvenkeelHashJoin join, Above above) {
    JoinGroup group = group().plan(join, above);
    visitBelow(group);
    return group.layout();
  }

  @Override
  public void visit(SparkPlan node, Above above) {
    Optional<SparkPlan> partial = Pipelines.partialAggregate(node);
    Optional<AggregatedJoin> aggregated = Pipelines.aggregatedJoin(node);
    if (node instanceof EvenkeelHashJoin join) {
      planJoin(join, above);
    } else if (node instanceof EvenkeelWindow window) {
      chain(above).plan(window, above);
    } else if (partial.isPresent()
        && Pipelines.source(partial.get()) instanceof EvenkeelWindow window) {
      chain(above)
          .plan(window, Above.sourceOf(partial.get()).withOrderedMerge())
          .ifPresent(
              layout -> edits.add(partial.get(), edited -> EvenkeelMerge.ifSplit(edited, layout)));
    } else if (aggregated.isPresent()) {
      visitBelow(group().plan(aggregated.get(), above));
    } else {
      // A search join shuffles its inputs itself, and so asks nothing of their partitions.
      Above below = node instanceof EvenkeelSearchJoin ? Above.NOTHING : above.through(node);
      Plans.children(node).forEach(child -> visit(child, below));
      if (node instanceof BroadcastHashJoinExec
          && !EvenkeelBroadcast.isTooLarge(Pipelines.broadcast(node))) {
        edits.add(node, edited -> improve((BroadcastHashJoinExec) edited, above));
      }
    }
  }

  private SparkPlan improve(BroadcastHashJoinExec join, Above above) {
    FanOut fanOut = new FanOut(join);
    BroadcastHashJoinExec spread =
        settings.applies(Setting.BROADCAST_SPREAD)
            ? (BroadcastHashJoinExec) new BroadcastSpreader(join, above, fanOut, limits).spread()
            : join;
    return settings.applies(Setting.RANGE_JOIN)
        ? BroadcastReplacer.replaceIfItPays(spread, above, fanOut, JoinTactics.of(settings))
        : spread;
  }

  private WindowChain chain(Above above) {
    return new WindowChain(edits, limits, settings, this, above);
  }

  private JoinGroup group() {
    return new JoinGroup(edits, limits, settings.applies(Setting.SKEW_SPLIT));
  }

  private void visitBelow(JoinGroup group) {
    group.computedInputs().forEach(input -> visit(input, Above.A_JOIN));
  }
}
