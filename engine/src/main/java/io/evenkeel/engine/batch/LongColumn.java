package io.evenkeel.engine.batch;

import java.util.Arrays;

/** Values of at most 64 bits. Narrower ones are widened here and narrowed again on the wire. */
public final class LongColumn extends Column {
  static final int BYTES_PER_ROW = Long.BYTES + 1;

  long[] values = new long[0];

  public long get(int row) {
    return values[row];
  }

  public void set(int row, long value) {
    values[row] = value;
  }

  @Override
  public boolean valueEquals(int row, Column other, int otherRow) {
    return values[row] == ((LongColumn) other).values[otherRow];
  }

  @Override
  public void rejectUnequal(Column probe, int[] candidates, int count) {
    long[] probeValues = ((LongColumn) probe).values;
    for (int i = 0; i < count; i++) {
      int candidate = candidates[i];
      if (candidate >= 0 && values[candidate] != probeValues[i]) {
        candidates[i] = UNEQUAL;
      }
    }
  }

  @Override
  public int compare(int row, Column other, int otherRow) {
    return Long.compare(values[row], ((LongColumn) other).values[otherRow]);
  }

  @Override
  public long sortWord(int row, int skippedBytes) {
    return values[row];
  }

  @Override
  long touch(int[] rows, int count) {
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += values[rows[i]];
    }
    return sum;
  }

  @Override
  void setEmpty(int row) {
    values[row] = 0;
  }

  @Override
  void mixInto(long[] hashes, int from, int count) {
    for (int i = 0; i < count; i++) {
      hashes[i] = Words.mix(hashes[i], values[from + i]);
    }
  }

  @Override
  void growValues(int capacity) {
    values = Arrays.copyOf(values, capacity);
  }

  @Override
  void copyValues(int to, Column source, int from, int count) {
    System.arraycopy(((LongColumn) source).values, from, values, to, count);
  }

  @Override
  void gatherValues(int to, Column source, int[] rows, int from, int count) {
    long[] sourceValues = ((LongColumn) source).values;
    for (int i = 0; i < count; i++) {
      values[to + i] = sourceValues[rows[from + i]];
    }
  }

  @Override
  void interleaveValues(int to, Column[] sources, int[] sourceIndexes, int[] rows, int count) {
    for (int i = 0; i < count; i++) {
      values[to + i] = ((LongColumn) sources[sourceIndexes[i]]).values[rows[i]];
    }
  }

  @Override
  long getSelectedBytes(int[] rows, int from, int count) {
    return usedBytes(count);
  }

  @Override
  long usedBytes(int size) {
    return (long) size * BYTES_PER_ROW;
  }

  @Override
  long retainedBytesWith(int capacity, int size, Column extra, int extraRows) {
    return usedBytes(capacity);
  }

  @Override
  void swap(Column other) {
    super.swap(other);
    LongColumn that = (LongColumn) other;
    long[] otherValues = that.values;
    that.values = values;
    values = otherValues;
  }
}
