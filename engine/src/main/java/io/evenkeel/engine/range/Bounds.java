package io.evenkeel.engine.range;

import io.evenkeel.engine.batch.Column;
import org.jspecify.annotations.Nullable;

/**
 * The intervals of a batch's rows. Two rows can match only if each one's low end is at most the
 * other's high end, and none of those is NULL. Nothing requires a row's low end to be below its
 * high end.
 *
 * @param low null if the other side has no high end, so that there is only one inequality
 */
public record Bounds(@Nullable Column low, @Nullable Column high) {
  public boolean isNull(int row) {
    return (low != null && low.isNull(row)) || (high != null && high.isNull(row));
  }

  /** Whether both ends are the very same column. */
  boolean arePoints() {
    return low != null && low.equals(high);
  }

  public boolean mayHaveNulls() {
    return (low != null && low.mayHaveNulls()) || (high != null && high.mayHaveNulls());
  }
}
