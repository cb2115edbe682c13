package io.evenkeel.engine.join;

import io.evenkeel.engine.batch.Batch;

/** What a pair of rows must satisfy beyond having equal keys. It must be deterministic. */
public interface JoinCondition {
  /** Names the batches that the following calls of {@link #test} refer to. */
  void bind(Batch left, Batch right);

  boolean test(int leftRow, int rightRow);

  /** Moves the pairs that pass to the front of the arrays, in order, and returns their number. */
  default int filter(int[] leftRows, int[] rightRows, int count) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
      leftRows[kept] = leftRows[i];
      rightRows[kept] = rightRows[i];
      kept += test(leftRows[i], rightRows[i]) ? 1 : 0;
    }
    return kept;
  }
}
