package io.evenkeel.engine.join;

import io.evenkeel.engine.batch.Batch;

/** A cursor over the build rows that one probe row may match. */
interface Candidates {
  int NONE = -1;

  /** The build rows that can still be found by some probe row. */
  int remaining();

  /** Announces a probe batch, and the head of each of its rows' keys. */
  void prepare(Batch probe, int[] heads);

  void start(int probeRow, int head);

  /** The next build row, or {@link #NONE}. */
  int next();

  /** Copies the next build rows to {@code out[from..to)}, and returns where they end. */
  int take(int[] out, int from, int to);

  /** Keeps the row that {@link #next} last gave from being found again. */
  void retire();
}
