package io.evenkeel.engine.range;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.RowSorter;
import java.util.List;

/** Sorts and searches columns. */
final class Ordering {
  private static final RowOrder RISING = new RowOrder(List.of(RowOrder.Key.rising(0)));

  private Ordering() {}

  /** The numbers of the first {@code count} rows, by rising value. */
  static int[] sortedRows(Column column, int count) {
    return RowSorter.sort(Batch.viewOf(count, column), RISING);
  }

  /** How many of the sorted rows are below a value, or also equal to it if {@code orEqual}. */
  static int countBelow(Column column, int[] sortedRows, Column values, int row, boolean orEqual) {
    int limit = orEqual ? 0 : -1;
    int low = 0;
    int high = sortedRows.length;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (column.compare(sortedRows[middle], values, row) <= limit) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
