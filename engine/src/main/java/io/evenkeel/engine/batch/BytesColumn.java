package io.evenkeel.engine.batch;

import java.util.Arrays;

/**
 * Values of any length, end to end in one array. Rows must be set in order.
 *
 * <pre>
 * offsets  0      3  3        8
 * data     [a b c|  |d e f g h|slack...]
 * </pre>
 */
public final class BytesColumn extends Column {
  /**
   * Spare bytes after the last value, so that short values are moved, compared and hashed as whole
   * words.
   */
  private static final int SLACK = 3 * Long.BYTES;

  static final int BYTES_PER_ROW = Integer.BYTES + 1;

  int[] offsets = new int[1];
  byte[] data = new byte[SLACK];

  /** The array that holds every value. It is replaced when the column grows. */
  public byte[] data() {
    return data;
  }

  public int offset(int row) {
    return offsets[row];
  }

  public int length(int row) {
    return offsets[row + 1] - offsets[row];
  }

  public void set(int row, byte[] source, int from, int length) {
    int start = allocate(row, length);
    copyValue(source, from, start, length);
  }

  /** Makes room for a row's value, and returns where in {@link #data()} the caller must put it. */
  public int allocate(int row, int length) {
    int start = offsets[row];
    ensureData((long) start + length);
    offsets[row + 1] = start + length;
    return start;
  }

  @Override
  public boolean valueEquals(int row, Column other, int otherRow) {
    BytesColumn that = (BytesColumn) other;
    int length = length(row);
    if (length != that.length(otherRow)) {
      return false;
    }
    int start = offsets[row];
    int otherStart = that.offsets[otherRow];
    if (length > SLACK) {
      return Arrays.equals(data, start, start + length, that.data, otherStart, otherStart + length);
    }
    long difference = 0;
    for (int from = 0; from < SLACK; from += Long.BYTES) {
      difference |=
          (Words.get(data, start + from) ^ Words.get(that.data, otherStart + from))
              & Words.lowBytes(Math.max(0, Math.min(Long.BYTES, length - from)));
    }
    return difference == 0;
  }

  @Override
  public void rejectUnequal(Column probe, int[] candidates, int count) {
    for (int i = 0; i < count; i++) {
      int candidate = candidates[i];
      if (candidate >= 0 && !valueEquals(candidate, probe, i)) {
        candidates[i] = UNEQUAL;
      }
    }
  }

  @Override
  public int compare(int row, Column other, int otherRow) {
    BytesColumn that = (BytesColumn) other;
    return Arrays.compareUnsigned(
        data,
        offsets[row],
        offsets[row + 1],
        that.data,
        that.offsets[otherRow],
        that.offsets[otherRow + 1]);
  }

  @Override
  public long sortWord(int row, int skippedBytes) {
    int remaining = length(row) - skippedBytes;
    long bytes =
        Words.get(data, offsets[row] + skippedBytes)
            & Words.lowBytes(Math.min(remaining, SORT_WORD_BYTES));
    return (Long.reverseBytes(bytes) | Math.min(remaining, SORT_WORD_BYTES + 1)) ^ Long.MIN_VALUE;
  }

  @Override
  long touch(int[] rows, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += data[offsets[rows[i]]];
    }
    return sum;
  }

  @Override
  void setEmpty(int row) {
    offsets[row + 1] = offsets[row];
  }

  @Override
  void mixInto(long[] hashes, int from, int count) {
    for (int i = 0; i < count; i++) {
      int position = offsets[from + i];
      int end = offsets[from + i + 1];
      long hash = hashes[i] + (end - position);
      for (; end - position > Long.BYTES; position += Long.BYTES) {
        hash = Words.mix(hash, Words.get(data, position));
      }
      hashes[i] = Words.mix(hash, Words.get(data, position) & Words.lowBytes(end - position));
    }
  }

  @Override
  void growValues(int capacity) {
    offsets = Arrays.copyOf(offsets, capacity + 1);
  }

  @Override
  void copyValues(int to, Column source, int from, int count) {
    BytesColumn that = (BytesColumn) source;
    int sourceStart = that.offsets[from];
    int length = that.offsets[from + count] - sourceStart;
    int start = offsets[to];
    ensureData((long) start + length);
    System.arraycopy(that.data, sourceStart, data, start, length);
    int shift = start - sourceStart;
    for (int i = 1; i <= count; i++) {
      offsets[to + i] = that.offsets[from + i] + shift;
    }
  }

  @Override
  void gatherValues(int to, Column source, int[] rows, int from, int count) {
    BytesColumn that = (BytesColumn) source;
    // Lengths first: a loop this short overlaps the cache misses on the source's offsets.
    long end = offsets[to];
    for (int i = 0; i < count; i++) {
      end += that.length(rows[from + i]);
      offsets[to + i + 1] = (int) end;
    }
    ensureData(end);
    for (int i = 0; i < count; i++) {
      copyValue(that.data, that.offsets[rows[from + i]], offsets[to + i], length(to + i));
    }
  }

  @Override
  void interleaveValues(int to, Column[] sources, int[] sourceIndexes, int[] rows, int count) {
    long end = offsets[to];
    for (int i = 0; i < count; i++) {
      end += ((BytesColumn) sources[sourceIndexes[i]]).length(rows[i]);
      offsets[to + i + 1] = (int) end;
    }
    ensureData(end);
    for (int i = 0; i < count; i++) {
      BytesColumn source = (BytesColumn) sources[sourceIndexes[i]];
      copyValue(source.data, source.offsets[rows[i]], offsets[to + i], length(to + i));
    }
  }

  @Override
  long getSelectedBytes(int[] rows, int from, int count) {
    long bytes = (long) count * BYTES_PER_ROW;
    for (int i = 0; i < count; i++) {
      bytes += length(rows[from + i]);
    }
    return bytes;
  }

  @Override
  long usedBytes(int size) {
    return (long) size * BYTES_PER_ROW + offsets[size];
  }

  @Override
  long retainedBytesWith(int capacity, int size, Column extra, int extraRows) {
    long needed = (long) offsets[size] + ((BytesColumn) extra).offsets[extraRows] + SLACK;
    return (long) capacity * BYTES_PER_ROW + Batch.grownCapacity(data.length, needed);
  }

  @Override
  void swap(Column other) {
    super.swap(other);
    BytesColumn that = (BytesColumn) other;
    int[] otherOffsets = that.offsets;
    byte[] otherData = that.data;
    that.offsets = offsets;
    that.data = data;
    offsets = otherOffsets;
    data = otherData;
  }

  /** The length of the longest value in the first {@code size} rows. */
  int getMaxLength(int size) {
    int maxLength = 0;
    for (int row = 0; row < size; row++) {
      maxLength = Math.max(maxLength, length(row));
    }
    return maxLength;
  }

  void ensureData(long bytes) {
    if (bytes + SLACK > data.length) {
      data = Arrays.copyOf(data, Math.toIntExact(Batch.grownCapacity(data.length, bytes + SLACK)));
    }
  }

  /** May write past the value's end, which is safe because later rows are not yet set. */
  private void copyValue(byte[] source, int from, int to, int length) {
    if (length <= SLACK && from <= source.length - SLACK) {
      Words.put(data, to, Words.get(source, from));
      Words.put(data, to + Long.BYTES, Words.get(source, from + Long.BYTES));
      Words.put(data, to + 2 * Long.BYTES, Words.get(source, from + 2 * Long.BYTES));
    } else {
      System.arraycopy(source, from, data, to, length);
    }
  }
}
