package io.evenkeel.engine.window;

import static java.util.Objects.requireNonNull;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.memory.SpillFile;
import java.util.List;

/** Replaces ids that never decrease by the rows with those indexes in a file's first column. */
final class ValueCursor {
  private final BatchSource file;
  private final Batch values;
  private Batch stored = Batch.viewOf(0);

  /** The id of the first row of {@link #stored}. */
  private long firstId;

  ValueCursor(SpillFile file, ColumnKind kind) {
    this.file = file.read();
    values = new Batch(List.of(kind));
  }

  /** The values that have been appended. The caller clears it. */
  Batch getValues() {
    return values;
  }

  /** The bytes of the value for {@code ids[row]}. */
  long getValueBytes(LongColumn ids, int row) {
    if (ids.isNull(row)) {
      return 0;
    }
    int index = seek(ids.get(row));
    return stored.getRangeBytes(index, index + 1);
  }

  /** Appends the value for {@code ids[row]}, or NULL if that is NULL. */
  void appendValue(LongColumn ids, int row) {
    if (ids.isNull(row)) {
      values.ensureCapacity(values.size() + 1);
      values.column(0).setNull(values.size());
      values.setSize(values.size() + 1);
    } else {
      int index = seek(ids.get(row));
      values.append(stored, index, 1);
    }
  }

  /** Returns the id's row in {@link #stored}. */
  private int seek(long id) {
    if (id < firstId) {
      throw new IllegalStateException("id %d is below firstId %d".formatted(id, firstId));
    }
    while (id >= firstId + stored.size()) {
      firstId += stored.size();
      stored = requireNonNull(file.next());
    }
    return (int) (id - firstId);
  }
}
