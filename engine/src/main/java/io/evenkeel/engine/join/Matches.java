package io.evenkeel.engine.join;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;

/**
 * A run of a join's output, as row numbers into a batch of each side. No value is copied. It is
 * valid until the join is next advanced.
 */
public final class Matches {
  /** Stands for the missing partner of an unmatched row. */
  public static final int NO_ROW = -1;

  private final int[] leftRows;
  private final int[] rightRows;
  private Batch left;
  private Batch right;
  int size;

  Matches(int capacity, Batch left, Batch right) {
    leftRows = new int[capacity];
    rightRows = new int[capacity];
    this.left = left;
    this.right = right;
  }

  public int size() {
    return size;
  }

  public Batch batch(Side side) {
    return side.pick(left, right);
  }

  public int[] rows(Side side) {
    return side.pick(leftRows, rightRows);
  }

  void bind(Batch left, Batch right) {
    this.left = left;
    this.right = right;
  }
}
