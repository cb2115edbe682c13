package io.evenkeel.engine.range;

import io.evenkeel.engine.batch.Batch;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Finds, within a group of rows, those whose interval overlaps a given one.
 *
 * <p>Each group is sorted by low end, so a binary search finds the rows that start early enough.
 * These are walked backwards, skipping those that end too early, until none before reaches far
 * enough. A search costs about a logarithm for each row found, whatever the intervals' lengths.
 *
 * <pre>
 * position   0      1      2      3      4          probe [52, 55]
 * low        10     20     30     50     60         the search stops before position 4
 * high       15     90     35     53     70         3 and 1 are found, and 2 is skipped
 * reach      15     90     90     90     90         0 is not looked at
 * </pre>
 */
public final class IntervalIndex {
  /** Its own arrays, the bounds, and what sorting takes for a moment. */
  public static final int BYTES_PER_ROW = 9 * Long.BYTES;

  private final Scale lowScale;
  private final Scale highScale;
  private final SortedSearch lows;
  private final boolean isOneGroup;
  private final long[] highs;
  private final long[] reach;
  private final MaxTree tree;

  private long[] probeHighs = new long[0];
  private long[] probeLows = new long[0];
  private int[] searchEnds = new int[0];
  private int[] lengths = new int[0];

  /** Rows in groups: group g is {@code members[starts[g]..ends[g])}. */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, and never compared.
  public record Groups(int[] members, int[] starts, int[] ends) {}

  private final Groups groups;

  /**
   * @param grouping puts the given rows into groups, keeping their order within each
   */
  public IntervalIndex(Batch rows, Bounds bounds, Function<int[], Groups> grouping) {
    lowScale = new Scale(bounds.low(), rows.size());
    highScale = new Scale(bounds.high(), rows.size());
    int[] sorted = lowScale.sortedRows(rows.size());
    groups =
        grouping.apply(
            bounds.mayHaveNulls()
                ? Arrays.stream(sorted).filter(row -> !bounds.isNull(row)).toArray()
                : sorted);
    int[] members = groups.members();
    long[] lowEnds = new long[members.length];
    highs = new long[members.length];
    for (int position = 0; position < members.length; position++) {
      lowEnds[position] = lowScale.ofIndexed(members[position]);
      highs[position] = aboveRemoved(highScale.ofIndexed(members[position]));
    }
    lows = new SortedSearch(lowEnds);
    isOneGroup =
        IntStream.range(0, groups.starts().length)
            .anyMatch(group -> groups.ends()[group] - groups.starts()[group] == members.length);
    reach = highs.clone();
    for (int group = 0; group < groups.starts().length; group++) {
      for (int position = groups.starts()[group] + 1; position < groups.ends()[group]; position++) {
        reach[position] = Math.max(reach[position], reach[position - 1]);
      }
    }
    tree = new MaxTree(highs);
  }

  public Groups groups() {
    return groups;
  }

  /**
   * Prepares a search for each of a batch's rows, in its group or, if that is negative, in none.
   */
  public void prepare(Bounds probe, int[] groupOfRow, int count) {
    if (searchEnds.length < count) {
      probeHighs = new long[count];
      probeLows = new long[count];
      searchEnds = new int[count];
      lengths = new int[count];
    }
    for (int row = 0; row < count; row++) {
      probeHighs[row] = lowScale.atMost(probe.high(), row);
      probeLows[row] = aboveRemoved(highScale.atLeast(probe.low(), row));
    }
    if (isOneGroup) {
      lows.searchWhole(probeHighs, searchEnds, lengths, count);
    } else {
      for (int row = 0; row < count; row++) {
        int group = groupOfRow[row];
        searchEnds[row] = group < 0 ? 0 : groups.starts()[group];
        lengths[row] = group < 0 ? 0 : groups.ends()[group] - searchEnds[row];
      }
      lows.search(probeHighs, searchEnds, lengths, count);
    }
    for (int row = 0; row < count; row++) {
      if (groupOfRow[row] < 0 || probe.isNull(row)) {
        searchEnds[row] = 0;
      }
    }
  }

  /** The position from which to walk back for a prepared row. */
  public int lastCandidate(int row) {
    return searchEnds[row] - 1;
  }

  /** The last position in {@code [first, from]} that overlaps a prepared row, or -1. */
  public int previous(int row, int first, int from) {
    long limit = probeLows[row];
    if (from < first || reach[from] < limit) {
      return -1;
    }
    return highs[from] >= limit ? from : tree.lastAtLeast(limit, first, from);
  }

  /**
   * Copies the overlapping members at positions {@code (last, from]} to {@code out}, and returns
   * where they end. Where overlaps lie close together, this is quicker than finding each.
   */
  public int takeRun(int row, int from, int last, int[] out, int outStart) {
    long limit = probeLows[row];
    int[] members = groups.members();
    int end = outStart;
    for (int position = from; position > last && reach[position] >= limit; position--) {
      out[end] = members[position];
      end += highs[position] >= limit ? 1 : 0;
    }
    return end;
  }

  /** Keeps later searches from finding a position. */
  public void remove(int position) {
    tree.remove(position);
  }

  /** Merges the two least longs, which may only add candidates. */
  private static long aboveRemoved(long value) {
    return Math.max(value, MaxTree.REMOVED + 1);
  }
}
