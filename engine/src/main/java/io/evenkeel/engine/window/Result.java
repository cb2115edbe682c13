package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.batch.Words;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * One measure for each row of a chunk. A value that is picked from another row is not copied until
 * it is asked for, since a large one may go to every row.
 */
final class Result {
  private final Batch computed;

  /** A view of the one column that the values are in. */
  private final Batch source;

  private final Batch taken;
  private int[] sourceRows = new int[0];

  private Result(ColumnKind kind, @Nullable Column pickedFrom) {
    computed = new Batch(pickedFrom == null ? List.of(kind) : List.of());
    source = pickedFrom == null ? computed : Batch.viewOf(0, pickedFrom);
    taken = new Batch(List.of(kind));
  }

  static Result computed(ColumnKind kind) {
    return new Result(kind, null);
  }

  static Result picked(ColumnKind kind, Column from) {
    return new Result(kind, from);
  }

  /** Makes room for a chunk, whose rows must then be set in order. */
  void start(int rows) {
    computed.clear();
    computed.ensureCapacity(rows);
    computed.setSize(rows);
    if (sourceRows.length < rows) {
      sourceRows = IntStream.range(0, rows).toArray();
    }
  }

  LongColumn longs() {
    return (LongColumn) computed.column(0);
  }

  void setExact(int row, long value) {
    BytesColumn bytes = (BytesColumn) computed.column(0);
    int offset = bytes.allocate(row, Long.BYTES);
    Words.put(bytes.data(), offset, Long.reverseBytes(value));
  }

  void setBytes(int row, byte[] value) {
    ((BytesColumn) computed.column(0)).set(row, value, 0, value.length);
  }

  void setNull(int row) {
    computed.column(0).setNull(row);
  }

  void pick(int row, int sourceRow) {
    sourceRows[row] = sourceRow;
  }

  boolean holdsBytes() {
    return source.column(0) instanceof BytesColumn;
  }

  /** How many of {@code maxRows} rows at {@code from} fit {@code maxBytes}. It is at least one. */
  int countRowsWithin(int from, int maxRows, long maxBytes) {
    return Math.max(1, source.countSelectedWithin(sourceRows, from, maxRows, maxBytes));
  }

  /** Valid until the next call. */
  Column take(int from, int count) {
    taken.clear();
    taken.appendSelected(source, sourceRows, from, count);
    return taken.column(0);
  }
}
