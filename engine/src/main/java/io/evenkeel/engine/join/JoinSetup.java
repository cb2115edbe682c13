package io.evenkeel.engine.join;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.range.BoundsFunction;
import io.evenkeel.engine.range.IntervalIndex;
import org.jspecify.annotations.Nullable;

/**
 * What stays the same through every phase of one task's join. With no key columns, all rows have
 * the same key.
 *
 * @param ranges intervals that must overlap wherever the condition holds
 */
public record JoinSetup(
    KeyedSchema left,
    KeyedSchema right,
    @Nullable JoinCondition condition,
    @Nullable Ranges ranges,
    JoinLimits limits) {

  /** The intervals of each side. */
  public record Ranges(BoundsFunction left, BoundsFunction right) {
    BoundsFunction of(Side side) {
      return side.pick(left, right);
    }
  }

  public KeyedSchema schema(Side side) {
    return side.pick(left, right);
  }

  int indexBytesPerRow() {
    return HashTable.BYTES_PER_ROW + (ranges == null ? 0 : IntervalIndex.BYTES_PER_ROW);
  }
}
