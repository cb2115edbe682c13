package io.evenkeel.core.plan;

import io.evenkeel.core.plan.Source.Slice;
import java.util.ArrayList;
import java.util.List;

/** The ways in which one side of a join can be read, one partition range at a time. */
sealed interface SideParts {
  /** The whole range as one source. */
  Source whole(int range);

  /**
   * @param maxShares the most slices that may fetch one shuffle block
   */
  Cutter cutter(int range, int maxShares);

  /** The parts that the range has before anything is cut. */
  default int existingParts(int range) {
    return 1;
  }

  /** A source with the same rows that several tasks may read. */
  default Source shareable(Source part) {
    return part;
  }

  default List<List<Integer>> stashes() {
    return List.of();
  }

  /** Cuts one range. */
  interface Cutter {
    int maxParts();

    /** About that many parts, which hold each row exactly once. */
    List<? extends Source> cut(int parts);
  }

  /**
   * A shuffled side, which can be cut freely.
   *
   * @param withNullKeys whether NULL keys are read with the partition that Spark gives them
   */
  record OfShuffle(JoinInput.Shuffled input, List<PartitionRange> ranges, boolean withNullKeys)
      implements SideParts {

    @Override
    public Slice whole(int range) {
      PartitionRange partitions = ranges.get(range);
      return withNullKeys
          ? Slice.withNullKeys(
              partitions, input.statistics().partitions(), input.nullKeyPartition())
          : Slice.whole(partitions);
    }

    @Override
    public Cutter cutter(int range, int maxShares) {
      return new Slicer(input, whole(range), maxShares);
    }
  }

  /**
   * A side that is computed in the join's own stage. It has the parts that its upstream tasks give
   * it. A part that is needed more than once is stashed, so it is still computed only once.
   */
  final class OfUpstream implements SideParts {
    private final List<List<Integer>> tasksOfRange;
    private final List<List<Integer>> stashes = new ArrayList<>();

    OfUpstream(List<List<Integer>> tasksOfRange) {
      this.tasksOfRange = tasksOfRange;
    }

    @Override
    public Source whole(int range) {
      List<Integer> tasks = tasksOfRange.get(range);
      return tasks.size() == 1 ? new Source.Upstream(tasks.get(0)) : stash(tasks);
    }

    @Override
    public int existingParts(int range) {
      return tasksOfRange.get(range).size();
    }

    @Override
    public Cutter cutter(int range, int maxShares) {
      return new Cutter() {
        @Override
        public int maxParts() {
          return existingParts(range);
        }

        @Override
        public List<? extends Source> cut(int parts) {
          return parts == 1
              ? List.of(whole(range))
              : tasksOfRange.get(range).stream().map(Source.Upstream::new).toList();
        }
      };
    }

    @Override
    public Source shareable(Source part) {
      return part instanceof Source.Upstream upstream ? stash(List.of(upstream.partition())) : part;
    }

    @Override
    public List<List<Integer>> stashes() {
      return List.copyOf(stashes);
    }

    private Source stash(List<Integer> tasks) {
      stashes.add(List.copyOf(tasks));
      return new Source.Stashed(stashes.size() - 1);
    }
  }
}
