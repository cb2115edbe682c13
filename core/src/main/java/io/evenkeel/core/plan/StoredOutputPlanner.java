package io.evenkeel.core.plan;

import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.statistics.ExchangeStatistics;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Keeps down the number of tasks in a stage that writes files, since each task writes its own. */
public final class StoredOutputPlanner {
  /** A bucket is cut once it has this many times a task's rows. */
  private static final double OVERSIZE_FACTOR = 1.5;

  private StoredOutputPlanner() {}

  /**
   * The {@code original} ranges, divided only around those of {@code refined} that are split.
   *
   * @param layouts of the stage's operators, planned for {@code refined}
   */
  public static List<PartitionRange> isolateSplitRanges(
      List<PartitionRange> original,
      List<PartitionRange> refined,
      Collection<? extends Layout> layouts) {
    Set<Integer> boundaries = new HashSet<>();
    original.forEach(range -> boundaries.add(range.start()));
    for (Layout layout : layouts) {
      List<List<Integer>> tasksByRange = layout.tasksByRange();
      for (int index = 0; index < refined.size(); index++) {
        if (tasksByRange.get(index).size() > 1) {
          boundaries.add(refined.get(index).start());
          boundaries.add(refined.get(index).end());
        }
      }
    }
    List<PartitionRange> ranges = new ArrayList<>();
    for (PartitionRange range : refined) {
      int start =
          boundaries.contains(range.start())
              ? range.start()
              : ranges.remove(ranges.size() - 1).start();
      ranges.add(new PartitionRange(start, range.end()));
    }
    return ranges;
  }

  /**
   * Assigns every bucket of a shuffle to about {@code taskCount} tasks. Small buckets share a task,
   * and a large one is cut between map tasks, so each cut adds one file for each value in the
   * bucket.
   */
  public static List<Slice> assignBuckets(ExchangeStatistics statistics, int taskCount) {
    JoinInput.Shuffled input =
        new JoinInput.Shuffled(statistics, JoinInput.Shuffled.NO_PARTITION, false);
    double targetRows = Math.max(1, (double) statistics.totalRows() / taskCount);
    List<Slice> slices = new ArrayList<>();
    List<PartitionRange> pending = new ArrayList<>();
    double pendingRows = 0;
    for (int bucket = 0; bucket <= statistics.partitions(); bucket++) {
      double rows = (double) statistics.rows(bucket);
      if (rows > OVERSIZE_FACTOR * targetRows) {
        Slicer slicer = new Slicer(input, Slice.whole(PartitionRange.of(bucket)), 1);
        slices.addAll(slicer.cut((int) Math.min(slicer.maxParts(), Math.round(rows / targetRows))));
        continue;
      }
      if (rows > 0 && pendingRows >= targetRows) {
        slices.add(Slice.whole(pending));
        pending.clear();
        pendingRows = 0;
      }
      boolean isAdjacent = !pending.isEmpty() && pending.get(pending.size() - 1).end() == bucket;
      pending.add(
          new PartitionRange(
              isAdjacent ? pending.remove(pending.size() - 1).start() : bucket, bucket + 1));
      pendingRows += rows;
    }
    slices.add(Slice.whole(pending));
    return slices;
  }
}
