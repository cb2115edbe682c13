package io.evenkeel.core.plan;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.join.Side;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Plans a join, and the joins that feed it in the same stage, so that every task has about the same
 * work.
 *
 * <ol>
 *   <li>Estimate each partition's work from the rows that it reads and produces.
 *   <li>If some stand out, cut Spark's partition ranges further, so that those are on their own.
 *   <li>Cut each range that is still too large into a grid of pieces, join by join from the bottom.
 * </ol>
 */
public final class StagePlanner {
  private final List<JoinNode> joins;
  private final int partitions;
  private final IdentityHashMap<JoinNode, JoinLoad> loads = new IdentityHashMap<>();
  private final double[] work;
  private final Target target;

  /**
   * @param partitions the partition count that all inputs share
   */
  public StagePlanner(
      JoinNode top, int partitions, PlannerLimits limits, KeyCensus.Counter keyCounter) {
    this.partitions = partitions;
    joins = top.bottomUp().toList();
    IdentityHashMap<JoinInput, Map<Long, Long>> keyRows =
        KeyCensus.take(joins, (double) limits.minPieceWork(), keyCounter);
    work = new double[partitions];
    double nullKeyWork = 0;
    for (JoinNode join : joins) {
      JoinLoad load = new JoinLoad(join, load(join.left(), keyRows), load(join.right(), keyRows));
      loads.put(join, load);
      for (int partition = 0; partition < partitions; partition++) {
        work[partition] += load.work(partition);
      }
      nullKeyWork += load.nullKeyWork(Side.LEFT) + load.nullKeyWork(Side.RIGHT);
    }
    target = Target.of(work, nullKeyWork, limits);
  }

  /**
   * The same partitions in as many or more ranges. Every input of the stage must then use those.
   */
  public List<PartitionRange> refine(List<PartitionRange> ranges) {
    RangeRefiner refiner = refiner();
    boolean misjudged =
        refiner.isUneven(ranges)
            || loads.values().stream().anyMatch(load -> load.hasHiddenWork(target));
    return misjudged ? refiner.refine(ranges) : ranges;
  }

  /**
   * Spark aims at a task for each slot, but stays below its size for each and so makes some more.
   * Those would run as a second wave on few slots, and two full waves of smaller tasks end sooner.
   */
  public List<PartitionRange> fillSecondWave(List<PartitionRange> ranges) {
    int slots = target.limits().slots();
    return ranges.size() > slots && ranges.size() < Target.TASKS_PER_SLOT * slots
        ? refiner().refine(ranges)
        : ranges;
  }

  /** Ranges of even work, for inputs that Spark has not coalesced. */
  public List<PartitionRange> evenRanges() {
    return refiner().refine(List.of(new PartitionRange(0, partitions)));
  }

  /** The layout of each join. The ranges must cover every partition that has rows. */
  public IdentityHashMap<JoinNode, JoinLayout> layOut(List<PartitionRange> ranges) {
    IdentityHashMap<JoinNode, JoinLayout> layouts = new IdentityHashMap<>();
    for (JoinNode join : joins) {
      JoinLoad load = requireNonNull(loads.get(join));
      LayoutBuilder builder =
          new LayoutBuilder(
              join, load, ranges, targetFor(load), lower -> requireNonNull(layouts.get(lower)));
      layouts.put(join, builder.build());
    }
    return layouts;
  }

  private RangeRefiner refiner() {
    return new RangeRefiner(
        work, target, range -> joins.stream().anyMatch(join -> join.hints().callsSkewed(range)));
  }

  /** A task runs all the stage's joins, so each gets its part of the task's work. */
  private Target targetFor(JoinLoad load) {
    double own = load.nullKeyWork(Side.LEFT) + load.nullKeyWork(Side.RIGHT);
    for (int partition = 0; partition < partitions; partition++) {
      own += load.work(partition);
    }
    return own == 0 ? target : target.scaledTo(own);
  }

  private Load load(JoinInput input, IdentityHashMap<JoinInput, Map<Long, Long>> keyRows) {
    if (input instanceof JoinInput.Shuffled shuffled) {
      return Load.of(shuffled.statistics(), requireNonNull(keyRows.get(input)));
    }
    if (input instanceof JoinInput.Computed computed) {
      return Load.even(computed.estimatedRows(), partitions);
    }
    Load joined = requireNonNull(loads.get(JoinNode.joinBehind(input).orElseThrow())).output();
    return input instanceof JoinInput.Merged ? joined.withoutFrequentKeys() : joined;
  }
}
