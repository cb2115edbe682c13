package io.evenkeel.engine.batch;

import java.util.Arrays;
import java.util.List;

/**
 * Rows held column by column. A batch grows on demand and keeps its {@link Column} objects for
 * life, so a reader may hold on to them while the contents change.
 *
 * <p>A batch that rows are taken from may have more columns than this one; the rest are ignored.
 */
public final class Batch {
  /** The rows of a batch in flight: few enough to stay in the processor's cache. */
  public static final int TARGET_ROWS = 4096;

  /** A batch in flight ends early at this size, so that wide rows do not make it large. */
  public static final int TARGET_BYTES = 1 << 20;

  /** A sample goes to the driver, and so keeps only this prefix of a value. */
  public static final int MAX_SAMPLED_VALUE_BYTES = 512;

  private static final int MAX_ARRAY_LENGTH = Integer.MAX_VALUE - 16;

  /** {@link #countSelectedWithin} sums this many rows column by column between two checks. */
  private static final int MEASURED_BLOCK_ROWS = 128;

  private final Column[] columns;
  private int size;
  private int capacity;

  @SuppressWarnings("UnusedVariable") // Keeps the compiler from dropping the reads of prefetch.
  private long touched;

  public Batch(List<ColumnKind> kinds) {
    columns = new Column[kinds.size()];
    Arrays.setAll(columns, i -> kinds.get(i).newColumn());
  }

  private Batch(Column[] columns, int size) {
    this.columns = columns;
    this.size = size;
    capacity = size;
  }

  /** Columns of other batches side by side, to be read and not changed. */
  public static Batch viewOf(int size, Column... columns) {
    return new Batch(columns, size);
  }

  /** A view of some columns. */
  public Batch select(int[] columnIndexes) {
    Column[] selected = new Column[columnIndexes.length];
    Arrays.setAll(selected, i -> columns[columnIndexes[i]]);
    return new Batch(selected, size);
  }

  /** A view of the first {@code width} columns, and then all those of another batch. */
  public Batch beside(int width, Batch more) {
    Column[] both = Arrays.copyOf(columns, width + more.columns.length);
    System.arraycopy(more.columns, 0, both, width, more.columns.length);
    return new Batch(both, size);
  }

  public int size() {
    return size;
  }

  public int width() {
    return columns.length;
  }

  public Column column(int index) {
    return columns[index];
  }

  /** Declares how many rows have been set through the columns. */
  public void setSize(int size) {
    this.size = size;
  }

  public void clear() {
    for (Column column : columns) {
      column.clear(size);
    }
    size = 0;
  }

  public void ensureCapacity(int rows) {
    if (rows > capacity) {
      capacity = (int) grownCapacity(capacity, rows);
      for (Column column : columns) {
        column.grow(capacity);
      }
    }
  }

  /** Drops the rows from {@code newSize} on. */
  public void truncate(int newSize) {
    for (Column column : columns) {
      Arrays.fill(column.nulls, newSize, size, false);
    }
    size = newSize;
  }

  public void append(Batch source) {
    append(source, 0, source.size);
  }

  public void append(Batch source, int from, int count) {
    ensureCapacity(size + count);
    for (int i = 0; i < columns.length; i++) {
      columns[i].copy(size, source.columns[i], from, count);
    }
    size += count;
  }

  /** Appends the source's rows {@code rows[from..from + count)}. */
  public void appendSelected(Batch source, int[] rows, int from, int count) {
    ensureCapacity(size + count);
    for (int i = 0; i < columns.length; i++) {
      columns[i].gather(size, source.columns[i], rows, from, count);
    }
    size += count;
  }

  /** Appends row {@code rows[i]} of {@code sources[sourceIndexes[i]]} for each i below count. */
  public void appendInterleaved(Batch[] sources, int[] sourceIndexes, int[] rows, int count) {
    ensureCapacity(size + count);
    Column[] sourceColumns = new Column[sources.length];
    for (int i = 0; i < columns.length; i++) {
      for (int source = 0; source < sources.length; source++) {
        sourceColumns[source] = sources[source].columns[i];
      }
      columns[i].interleave(size, sourceColumns, sourceIndexes, rows, count);
    }
    size += count;
  }

  /**
   * Appends one row, with each value truncated to {@code maxValueBytes}. A prefix sorts next to its
   * value, which is enough for a sample.
   */
  public void appendTruncated(Batch source, int row, int maxValueBytes) {
    ensureCapacity(size + 1);
    for (int i = 0; i < columns.length; i++) {
      if (source.columns[i] instanceof BytesColumn values && values.length(row) > maxValueBytes) {
        ((BytesColumn) columns[i]).set(size, values.data, values.offset(row), maxValueBytes);
      } else {
        columns[i].copy(size, source.columns[i], row, 1);
      }
    }
    size++;
  }

  /** Exchanges contents with a batch of the same kinds, without copying. */
  public void swap(Batch other) {
    for (int i = 0; i < columns.length; i++) {
      columns[i].swap(other.columns[i]);
    }
    int otherSize = other.size;
    int otherCapacity = other.capacity;
    other.size = size;
    other.capacity = capacity;
    size = otherSize;
    capacity = otherCapacity;
  }

  /**
   * Loads some rows into the processor's cache. The misses of these short loops overlap, which
   * those of the long loop that then uses the rows would not.
   */
  public void prefetch(int[] rows, int count) {
    for (Column column : columns) {
      touched += column.touch(rows, count);
    }
  }

  /** Whether two rows hold the same bits and the same NULLs. */
  boolean rowEquals(int row, Batch other, int otherRow) {
    for (int i = 0; i < columns.length; i++) {
      if (columns[i].isNull(row) != other.columns[i].isNull(otherRow)
          || !columns[i].valueEquals(row, other.columns[i], otherRow)) {
        return false;
      }
    }
    return true;
  }

  /** Whether two rows hold the same bits in the given columns. Null flags are not looked at. */
  public boolean valuesEqual(
      int[] columnIndexes, int row, Batch other, int[] otherIndexes, int otherRow) {
    for (int i = 0; i < columnIndexes.length; i++) {
      if (!columns[columnIndexes[i]].valueEquals(row, other.columns[otherIndexes[i]], otherRow)) {
        return false;
      }
    }
    return true;
  }

  /** Whether a row is NULL in any of the given columns. */
  public boolean anyNull(int[] columnIndexes, int row) {
    for (int index : columnIndexes) {
      if (columns[index].isNull(row)) {
        return true;
      }
    }
    return false;
  }

  /** False guarantees that no row is NULL in any of the given columns. */
  public boolean mayHaveNulls(int[] columnIndexes) {
    for (int index : columnIndexes) {
      if (columns[index].mayHaveNulls()) {
        return true;
      }
    }
    return false;
  }

  public long usedBytes() {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.usedBytes(size);
    }
    return bytes;
  }

  /** The part of {@link #usedBytes} that the rows {@code [from, to)} take. */
  public long getRangeBytes(int from, int to) {
    long bytes = 0;
    for (Column column : columns) {
      bytes +=
          column instanceof BytesColumn values
              ? values.usedBytes(to) - values.usedBytes(from)
              : (long) (to - from) * LongColumn.BYTES_PER_ROW;
    }
    return bytes;
  }

  /** The largest count up to {@code maxRows} of rows at {@code from} that fit {@code maxBytes}. */
  public int countRowsWithin(int from, int maxRows, long maxBytes) {
    if (getRangeBytes(from, from + maxRows) <= maxBytes) {
      return maxRows;
    }
    int low = 0;
    int high = maxRows - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (getRangeBytes(from, from + middle) <= maxBytes) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  /** Like {@link #countRowsWithin}, for the rows {@code rows[from..from + maxRows)}. */
  public int countSelectedWithin(int[] rows, int from, int maxRows, long maxBytes) {
    long remainingBytes = maxBytes;
    int count = 0;
    int blockRows = MEASURED_BLOCK_ROWS;
    while (count < maxRows && blockRows > 0) {
      blockRows = Math.min(blockRows, maxRows - count);
      long blockBytes = 0;
      for (Column column : columns) {
        blockBytes += column.getSelectedBytes(rows, from + count, blockRows);
      }
      if (blockBytes <= remainingBytes) {
        remainingBytes -= blockBytes;
        count += blockRows;
      } else {
        blockRows /= 2;
      }
    }
    return count;
  }

  /**
   * The memory that this batch would hold after {@code append(extra)}, so that it can be reserved
   * first. The caller's own bytes for each row are included.
   */
  public long retainedBytesWith(Batch extra, int overheadBytesPerRow) {
    int rows = (int) grownCapacity(capacity, (long) size + extra.size);
    long bytes = (long) rows * overheadBytesPerRow;
    for (int i = 0; i < columns.length; i++) {
      bytes += columns[i].retainedBytesWith(rows, size, extra.columns[i], extra.size);
    }
    return bytes;
  }

  static long grownCapacity(int current, long needed) {
    return needed <= current ? current : Math.max(needed, Math.min(2L * current, MAX_ARRAY_LENGTH));
  }
}
