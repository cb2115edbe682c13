package io.evenkeel.engine.join;

import java.util.Arrays;

/** Notes which rows of a batch have found a partner, and then gives out the others. */
final class Verdicts {
  private boolean[] settled = new boolean[0];
  private int next;
  private int end;

  /**
   * @param emitsUnmatched if false, {@link #takeUnmatched} gives nothing
   */
  void reset(int rows, boolean emitsUnmatched) {
    if (settled.length < rows) {
      settled = new boolean[rows];
    } else {
      Arrays.fill(settled, 0, rows, false);
    }
    next = 0;
    end = emitsUnmatched ? rows : 0;
  }

  /** Gives no verdict on the rows from {@code rows} on. */
  void truncate(int rows) {
    end = Math.min(end, rows);
  }

  void matched(int[] rows, int count, boolean judged) {
    for (int i = 0; judged && i < count; i++) {
      settled[rows[i]] = true;
    }
  }

  boolean isSettled(int row) {
    return settled[row];
  }

  /** Fills the arrays with unmatched rows and missing partners, and returns how many. */
  int takeUnmatched(int[] rows, int[] partners) {
    int size = 0;
    for (; next < end && size < rows.length; next++) {
      rows[size] = next;
      size += settled[next] ? 0 : 1;
      settled[next] = true;
    }
    Arrays.fill(partners, 0, size, Matches.NO_ROW);
    return size;
  }
}
