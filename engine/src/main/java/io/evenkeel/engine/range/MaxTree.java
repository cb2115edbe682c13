package io.evenkeel.engine.range;

import java.util.ArrayList;
import java.util.List;

/**
 * An array with the maximum of every 16 values, of every 16 of those, and so on. It finds the next
 * large value in time logarithmic in the distance, however the values lie.
 */
final class MaxTree {
  static final long REMOVED = Long.MIN_VALUE;

  private static final int BITS = 4;
  private static final int LAST_CHILD = (1 << BITS) - 1;

  private final long[][] levels;

  MaxTree(long[] values) {
    List<long[]> built = new ArrayList<>(List.of(values));
    for (long[] below = values; below.length > 1; below = built.get(built.size() - 1)) {
      long[] level = new long[(below.length + LAST_CHILD) >> BITS];
      for (int node = 0; node < level.length; node++) {
        level[node] = maxOfChildren(below, node);
      }
      built.add(level);
    }
    levels = built.toArray(long[][]::new);
  }

  /** The last position in {@code [first, from]} whose value is at least the limit, or -1. */
  int lastAtLeast(long limit, int first, int from) {
    int level = 0;
    int node = from;
    while (node >= first >> (BITS * level)) {
      if (levels[level][node] < limit) {
        for (; (node & LAST_CHILD) == 0 && level + 1 < levels.length; level++) {
          node >>= BITS;
        }
        node--;
      } else if (level == 0) {
        return node;
      } else {
        level--;
        node = node << BITS | LAST_CHILD;
      }
    }
    return -1;
  }

  void remove(int position) {
    levels[0][position] = REMOVED;
    for (int level = 1; level < levels.length; level++) {
      int node = position >> (BITS * level);
      levels[level][node] = maxOfChildren(levels[level - 1], node);
    }
  }

  private static long maxOfChildren(long[] below, int node) {
    long max = REMOVED;
    for (int child = node << BITS; child < Math.min(below.length, (node + 1) << BITS); child++) {
      max = Math.max(max, below[child]);
    }
    return max;
  }
}
