package io.evenkeel.spark.balance;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinHints;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.core.plan.JoinNode;
import io.evenkeel.core.plan.Layout;
import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.Residual;
import io.evenkeel.core.plan.StagePlanner;
import io.evenkeel.core.plan.StoredOutputPlanner;
import io.evenkeel.spark.balance.Pipelines.AggregatedJoin;
import io.evenkeel.spark.condition.RangeShape;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.exchange.ExchangeCensus;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.hints.Hints;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.join.StoredSide;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A join and the joins that feed it in the same stage. They share their partitions, so they are
 * planned together.
 */
final class JoinGroup {
  private final Edits edits;
  private final PlannerLimits limits;
  private final boolean splittingEnabled;

  private final IdentityHashMap<JoinNode, EvenkeelHashJoin> joins = new IdentityHashMap<>();
  private final IdentityHashMap<JoinNode, SparkPlan> partialAggregates = new IdentityHashMap<>();
  private final ExchangeCensus census = new ExchangeCensus();
  private final List<SparkPlan> computedInputs = new ArrayList<>();

  /** Any one input that is our exchange. */
  private @Nullable SparkPlan shuffledInput;

  /** Without a stored table or an exchange, there are no statistics to plan by. */
  private boolean readsTable;

  private @Nullable JoinLayout topLayout;

  JoinGroup(Edits edits, PlannerLimits limits, boolean splittingEnabled) {
    this.edits = edits;
    this.limits = limits;
    this.splittingEnabled = splittingEnabled;
  }

  JoinGroup plan(EvenkeelHashJoin top, Above above) {
    layOut(describe(top, veto(top, above)), top, above);
    return this;
  }

  JoinGroup plan(AggregatedJoin top, Above above) {
    layOut(describe(top), top.join(), above);
    return this;
  }

  /** Of the top join, unless there was nothing to plan by. */
  Optional<Layout> layout() {
    return Optional.ofNullable(topLayout);
  }

  /** The inputs that are not our exchanges, stored tables or joins of this group. */
  List<SparkPlan> computedInputs() {
    return computedInputs;
  }

  private Optional<Reason> veto(EvenkeelHashJoin join, Above above) {
    return splittingEnabled ? above.vetoOnSplitting(join) : Optional.of(Reason.SKEW_SWITCHED_OFF);
  }

  private JoinNode describe(AggregatedJoin aggregated) {
    Above between = Above.sourceOf(aggregated.partialAggregate());
    JoinNode node = describe(aggregated.join(), veto(aggregated.join(), between));
    partialAggregates.put(node, aggregated.partialAggregate());
    return node;
  }

  private JoinNode describe(EvenkeelHashJoin join, Optional<Reason> veto) {
    JoinNode node =
        new JoinNode(
            join.joinOutput(),
            residual(join),
            describeInput(join.child(Side.LEFT), veto),
            describeInput(join.child(Side.RIGHT), veto),
            veto,
            new JoinHints(
                Hints.buildSide(join),
                hintedPartitions(join, Side.LEFT),
                hintedPartitions(join, Side.RIGHT)));
    joins.put(node, join);
    return node;
  }

  private static Residual residual(EvenkeelHashJoin join) {
    RangeShape range = join.recipe().range();
    if (range != null && range.isTwoSided()) {
      return Residual.SEARCHED;
    }
    return join.condition() == null ? Residual.NONE : Residual.TESTED;
  }

  private static Set<Integer> hintedPartitions(EvenkeelHashJoin join, Side side) {
    return Hints.skew(join, side)
        .flatMap(hint ->
            ShuffleRead.of(join.child(side))
                .map(read -> hint.partitions(join.keys(side), read.exchange())))
        .orElse(Set.of());
  }

  private JoinInput describeInput(SparkPlan input, Optional<Reason> veto) {
    Optional<ShuffleRead> read = ShuffleRead.of(input);
    if (read.isPresent()) {
      shuffledInput = input;
      EvenkeelExchange exchange = read.get().exchange();
      return census.describe(
          exchange.batches(), exchange.nullKeyPartition(), Lineage.isReproducible(exchange));
    }
    Optional<JoinInput> stored = StoredSide.describe(input);
    if (stored.isPresent()) {
      readsTable = true;
      return stored.get();
    }
    SparkPlan source = Pipelines.source(input);
    if (source instanceof EvenkeelHashJoin join) {
      Above between = Above.sourceOf(input);
      return new JoinInput.Joined(describe(join, veto.isPresent() ? veto : veto(join, between)));
    }
    Optional<AggregatedJoin> aggregated = Pipelines.aggregatedJoin(source);
    if (aggregated.isPresent()) {
      return new JoinInput.Merged(describe(aggregated.get()));
    }
    computedInputs.add(source);
    return new JoinInput.Computed(RowEstimates.of(source));
  }

  private void layOut(JoinNode top, EvenkeelHashJoin topJoin, Above above) {
    if (shuffledInput == null && !readsTable) {
      return;
    }
    // An enclosing group may have changed the ranges already.
    Optional<ShuffleRead> read =
        Optional.ofNullable(shuffledInput).map(edits::applyTo).flatMap(ShuffleRead::of);
    int partitions =
        read.map(shuffled -> shuffled.exchange().numPartitions())
            .orElseGet(() -> topJoin.outputPartitioning().numPartitions());
    StagePlanner planner = new StagePlanner(top, partitions, limits, census);
    List<PartitionRange> ranges =
        read.map(ShuffleRead::ranges).orElseGet(() -> PartitionRange.eachOf(partitions));
    if (splittingEnabled && !above.needsSameRanges()) {
      List<PartitionRange> refined = planner.refine(ranges);
      if (above.writesFiles()) {
        refined =
            StoredOutputPlanner.isolateSplitRanges(
                ranges, refined, planner.layOut(refined).values());
      } else if ((boolean)
          topJoin.conf().getConf(SQLConf.COALESCE_PARTITIONS_PARALLELISM_FIRST())) {
        refined = planner.fillSecondWave(refined);
      }
      ranges = edits.changeRanges(topJoin, ranges, refined);
    }
    IdentityHashMap<JoinNode, JoinLayout> layouts = planner.layOut(ranges);
    partialAggregates.forEach((node, partial) ->
        edits.add(
            partial, edited -> EvenkeelMerge.ifSplit(edited, requireNonNull(layouts.get(node)))));
    topLayout = layouts.get(top);
    joins.forEach((node, join) ->
        edits.add(
            join,
            edited -> ((EvenkeelHashJoin) edited).withLayout(requireNonNull(layouts.get(node)))));
  }
}
