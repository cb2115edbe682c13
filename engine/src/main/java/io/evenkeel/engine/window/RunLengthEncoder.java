package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.memory.SpillFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Replaces a stream of byte values by ids that count from zero. A value has the id of the previous
 * non-NULL value if they are equal, and otherwise the next id. NULL stays NULL.
 */
final class RunLengthEncoder {
  static final List<ColumnKind> VALUE_KINDS = List.of(ColumnKind.BYTES);

  private final @Nullable SpillFile dictionary;
  private final Batch ids = new Batch(List.of(ColumnKind.LONG));
  private final Batch newValues = new Batch(VALUE_KINDS);

  /** The last non-NULL value of the earlier batches, if there was one. */
  private final Batch previous = new Batch(VALUE_KINDS);

  private long lastId = -1;

  /**
   * @param dictionary receives one value for each id, unless it is null
   */
  RunLengthEncoder(@Nullable SpillFile dictionary) {
    this.dictionary = dictionary;
  }

  /** The ids of the first {@code rowCount} values. They are valid until the next call. */
  Column encode(Column values, int rowCount) {
    ids.clear();
    ids.ensureCapacity(rowCount);
    ids.setSize(rowCount);
    LongColumn idColumn = (LongColumn) ids.column(0);
    int[] newRows = new int[rowCount];
    int newCount = 0;
    for (int row = 0; row < rowCount; row++) {
      if (values.isNull(row)) {
        idColumn.setNull(row);
        continue;
      }
      boolean repeats =
          newCount > 0
              ? values.valueEquals(row, values, newRows[newCount - 1])
              : lastId >= 0 && values.valueEquals(row, previous.column(0), 0);
      if (!repeats) {
        newRows[newCount++] = row;
        lastId++;
      }
      idColumn.set(row, lastId);
    }
    if (newCount > 0) {
      saveValues(Batch.viewOf(rowCount, values), newRows, newCount);
    }
    return idColumn;
  }

  private void saveValues(Batch source, int[] rows, int count) {
    previous.clear();
    previous.append(source, rows[count - 1], 1);
    if (dictionary == null) {
      return;
    }
    if (count == source.size()) {
      dictionary.write(source);
    } else {
      newValues.clear();
      newValues.appendSelected(source, rows, 0, count);
      dictionary.write(newValues);
    }
  }
}
