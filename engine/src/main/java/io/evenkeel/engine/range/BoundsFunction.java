package io.evenkeel.engine.range;

import io.evenkeel.engine.batch.Batch;

/** Computes the intervals of one side's rows. */
@FunctionalInterface
public interface BoundsFunction {
  /** The result is valid until the batch changes or this is called again. */
  Bounds of(Batch rows);
}
