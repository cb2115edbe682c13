package io.evenkeel.engine.range;

/**
 * Binary searches of sorted longs, many in step, so that their cache misses overlap and nothing
 * branches on the data.
 */
final class SortedSearch {
  /** This share of the values at either end does not stretch the signposts. */
  private static final int OUTLIER_SHARE = 32;

  private final long[] values;
  private int[] unfinished = new int[0];

  /** Where each of some equal stretches from {@link #low} to {@link #high} begins. */
  private int[] signposts = new int[0];

  private long low;
  private long high;
  private int shift;

  /**
   * @param values sorted within each part that is searched
   */
  SortedSearch(long[] values) {
    this.values = values;
  }

  /** Like {@link #search}, over all values. Where those lie evenly, it takes a step or two. */
  void searchWhole(long[] keys, int[] positions, int[] lengths, int count) {
    if (signposts.length == 0) {
      placeSignposts();
    }
    for (int i = 0; i < count; i++) {
      int stretch = stretchOf(keys[i]);
      positions[i] = signposts[stretch];
      lengths[i] = signposts[stretch + 1] - signposts[stretch];
    }
    search(keys, positions, lengths, count);
  }

  /**
   * Search i is for {@code keys[i]} in the {@code lengths[i]} values from {@code positions[i]}. It
   * leaves there the position after the last value that is at most the key.
   */
  void search(long[] keys, int[] positions, int[] lengths, int count) {
    if (unfinished.length < count) {
      unfinished = new int[count];
    }
    int remaining = 0;
    for (int i = 0; i < count; i++) {
      unfinished[remaining] = i;
      remaining += -lengths[i] >>> 31;
    }
    while (remaining > 0) {
      remaining = step(keys, positions, lengths, remaining);
    }
  }

  private int step(long[] keys, int[] positions, int[] lengths, int count) {
    int remaining = 0;
    for (int search = 0; search < count; search++) {
      int i = unfinished[search];
      int half = lengths[i] >>> 1;
      long value = values[positions[i] + half];
      // The sign of key - value, corrected for overflow.
      long difference = keys[i] - value;
      int keyIsLess = (int) ((difference ^ ((keys[i] ^ value) & (difference ^ keys[i]))) >> 63);
      positions[i] += (lengths[i] - half) & ~keyIsLess;
      lengths[i] = half;
      unfinished[remaining] = i;
      remaining += -half >>> 31;
    }
    return remaining;
  }

  private void placeSignposts() {
    int outliers = values.length / OUTLIER_SHARE;
    low = values.length == 0 ? 0 : values[outliers];
    high = values.length == 0 ? 0 : values[values.length - 1 - outliers];
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(values.length);
    shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(high - low) - bits);
    signposts = new int[stretchOf(high) + 2];
    for (long value : values) {
      signposts[stretchOf(value) + 1]++;
    }
    for (int stretch = 1; stretch < signposts.length; stretch++) {
      signposts[stretch] += signposts[stretch - 1];
    }
  }

  private int stretchOf(long key) {
    return (int) ((Math.min(high, Math.max(low, key)) - low) >>> shift);
  }
}
