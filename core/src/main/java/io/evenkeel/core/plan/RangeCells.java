package io.evenkeel.core.plan;

import java.util.ArrayList;
import java.util.List;

/**
 * The shuffle partitions of a range join. The axis is cut into bins, and each interval goes to
 * exactly one cell: the narrowest that covers all its bins. Long intervals are thus kept apart from
 * short ones, and none is written twice.
 *
 * <pre>
 * bin       0   1   2   3   4   5   6   7   8
 * level 0  [-] [-] [-] [-] [-] [-] [-] [-] [-]    intervals within one bin
 * level 1  [-----] ...                            start in one bin, end in the next
 *              [-----] ...
 * level 2  [-----------------------------]        start in 4 bins, end in those or the next 4
 *                          [------------------    and so on, by factors of 4
 * </pre>
 */
public final class RangeCells {
  private static final int BITS_PER_LEVEL = 2;

  private final int bins;

  /** The first cell of each level, and then the number of cells. */
  private final int[] levelStarts;

  public RangeCells(int bins) {
    this.bins = bins;
    List<Integer> starts = new ArrayList<>(List.of(0, bins));
    for (int level = 1, reach = 1; reach < bins; level++) {
      starts.add(starts.get(level) + ((bins - 1) >> shift(level)) + 1);
      reach = 2 << shift(level);
    }
    levelStarts = starts.stream().mapToInt(Integer::intValue).toArray();
  }

  public int count() {
    return levelStarts[levels()];
  }

  /**
   * An inverted interval can match only what covers it whole, so the bin of its low end will do.
   */
  public int cellOf(int lowBin, int highBin) {
    if (highBin <= lowBin) {
      return lowBin;
    }
    int level = 1;
    while ((highBin >> shift(level)) - (lowBin >> shift(level)) > 1) {
      level++;
    }
    return levelStarts[level] + (lowBin >> shift(level));
  }

  int levels() {
    return levelStarts.length - 1;
  }

  PartitionRange cellsOf(int level) {
    return new PartitionRange(levelStarts[level], levelStarts[level + 1]);
  }

  /** The bins that the intervals in some cells of one level may touch. */
  PartitionRange binsOf(int level, PartitionRange cells) {
    int first = cells.start() - levelStarts[level];
    int end = cells.end() - levelStarts[level] + (level == 0 ? 0 : 1);
    return new PartitionRange(first << shift(level), Math.min(bins, end << shift(level)));
  }

  /** The cells, of all levels, whose intervals may touch some bins. */
  List<PartitionRange> cellsTouching(PartitionRange touched) {
    List<PartitionRange> cells = new ArrayList<>();
    for (int level = 0; level < levels(); level++) {
      int first = Math.max(0, (touched.start() >> shift(level)) - (level == 0 ? 0 : 1));
      int last = (touched.end() - 1) >> shift(level);
      cells.add(new PartitionRange(levelStarts[level] + first, levelStarts[level] + last + 1));
    }
    return cells;
  }

  private static int shift(int level) {
    return Math.max(0, level - 1) * BITS_PER_LEVEL;
  }
}
