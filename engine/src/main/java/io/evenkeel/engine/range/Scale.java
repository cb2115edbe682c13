package io.evenkeel.engine.range;

import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.LongColumn;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one end of the indexed intervals, and the values that it is compared with, into longs with
 * the same order. Longs stand for themselves, and bytes for their rank among the indexed values.
 */
final class Scale {
  private final @Nullable Column indexed;
  private final int[] sortedRows;
  private final int[] rankOfRow;

  Scale(@Nullable Column indexed, int count) {
    this.indexed = indexed;
    sortedRows =
        indexed == null || indexed instanceof LongColumn
            ? new int[0]
            : Ordering.sortedRows(indexed, count);
    rankOfRow = new int[sortedRows.length];
    for (int rank = 0; rank < sortedRows.length; rank++) {
      rankOfRow[sortedRows[rank]] = rank;
    }
  }

  /** The indexed rows by rising value. */
  int[] sortedRows(int count) {
    if (indexed instanceof LongColumn) {
      return Ordering.sortedRows(indexed, count);
    }
    return indexed == null ? IntStream.range(0, count).toArray() : sortedRows;
  }

  long ofIndexed(int row) {
    if (indexed instanceof LongColumn longs) {
      return longs.get(row);
    }
    return indexed == null ? 0 : rankOfRow[row];
  }

  /** The greatest long that stands for an indexed value at most this one. */
  long atMost(@Nullable Column values, int row) {
    if (values instanceof LongColumn longs) {
      return longs.get(row);
    }
    return values == null || indexed == null
        ? 0
        : Ordering.countBelow(indexed, sortedRows, values, row, true) - 1L;
  }

  /** The least long that stands for an indexed value at least this one. */
  long atLeast(@Nullable Column values, int row) {
    if (values instanceof LongColumn longs) {
      return longs.get(row);
    }
    return values == null || indexed == null
        ? 0
        : Ordering.countBelow(indexed, sortedRows, values, row, false);
  }
}
