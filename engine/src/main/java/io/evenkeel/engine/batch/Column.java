package io.evenkeel.engine.batch;

import java.util.Arrays;

/**
 * One column of a {@link Batch}, which knows how many rows are filled.
 *
 * <p>A NULL row holds zero or no bytes, so kernels may read it like any other. Null flags past the
 * last row are always clear.
 */
public abstract sealed class Column permits LongColumn, BytesColumn {
  /** Written by {@link #rejectUnequal} over a candidate whose value differs. */
  public static final int UNEQUAL = -2;

  public static final int SORT_WORD_BYTES = Long.BYTES - 1;

  boolean[] nulls = new boolean[0];
  boolean hasNulls;

  public final boolean isNull(int row) {
    return hasNulls && nulls[row];
  }

  /** False guarantees that no row is NULL. */
  public final boolean mayHaveNulls() {
    return hasNulls;
  }

  public final void setNull(int row) {
    nulls[row] = true;
    hasNulls = true;
    setEmpty(row);
  }

  /** Compares two values bit for bit. Null flags are not looked at. */
  public abstract boolean valueEquals(int row, Column other, int otherRow);

  /**
   * For each of the first {@code count} rows of {@code probe} whose candidate row in this column is
   * not negative, overwrites the candidate with {@link #UNEQUAL} if the two values differ.
   */
  public abstract void rejectUnequal(Column probe, int[] candidates, int count);

  /** Orders two values: longs as signed numbers, and bytes one by one as unsigned. */
  public abstract int compare(int row, Column other, int otherRow);

  /**
   * A number that is ordered as the value is. For bytes it covers {@link #SORT_WORD_BYTES} after
   * the skipped ones, and whether more follow.
   */
  public abstract long sortWord(int row, int skippedBytes);

  /** Reads a little of each of some rows, and returns a number that depends on it. */
  abstract long touch(int[] rows, int count);

  abstract void setEmpty(int row);

  /** Folds the values of {@code count} rows into {@code hashes[0..count)}. */
  abstract void mixInto(long[] hashes, int from, int count);

  abstract void growValues(int capacity);

  abstract void copyValues(int to, Column source, int from, int count);

  abstract void gatherValues(int to, Column source, int[] rows, int from, int count);

  abstract void interleaveValues(
      int to, Column[] sources, int[] sourceIndexes, int[] rows, int count);

  /** The bytes that the rows {@code rows[from..from + count)} would fill. */
  abstract long getSelectedBytes(int[] rows, int from, int count);

  /** The bytes that the first {@code size} rows fill. */
  abstract long usedBytes(int size);

  /** The bytes that this column would retain with that capacity, and the given rows appended. */
  abstract long retainedBytesWith(int capacity, int size, Column extra, int extraRows);

  final void grow(int capacity) {
    nulls = Arrays.copyOf(nulls, capacity);
    growValues(capacity);
  }

  final void clear(int size) {
    if (hasNulls) {
      Arrays.fill(nulls, 0, size, false);
      hasNulls = false;
    }
  }

  final void copy(int to, Column source, int from, int count) {
    if (source.hasNulls) {
      System.arraycopy(source.nulls, from, nulls, to, count);
      for (int i = 0; i < count && !hasNulls; i++) {
        hasNulls = nulls[to + i];
      }
    }
    copyValues(to, source, from, count);
  }

  final void gather(int to, Column source, int[] rows, int from, int count) {
    if (source.hasNulls) {
      boolean any = false;
      for (int i = 0; i < count; i++) {
        boolean isNull = source.nulls[rows[from + i]];
        nulls[to + i] = isNull;
        any |= isNull;
      }
      hasNulls |= any;
    }
    gatherValues(to, source, rows, from, count);
  }

  final void interleave(int to, Column[] sources, int[] sourceIndexes, int[] rows, int count) {
    boolean sourcesHaveNulls = false;
    for (Column source : sources) {
      sourcesHaveNulls |= source.hasNulls;
    }
    for (int i = 0; sourcesHaveNulls && i < count; i++) {
      nulls[to + i] = sources[sourceIndexes[i]].nulls[rows[i]];
      hasNulls |= nulls[to + i];
    }
    interleaveValues(to, sources, sourceIndexes, rows, count);
  }

  /** Exchanges contents with a column of the same kind. */
  void swap(Column other) {
    boolean[] otherNulls = other.nulls;
    boolean otherHasNulls = other.hasNulls;
    other.nulls = nulls;
    other.hasNulls = hasNulls;
    nulls = otherNulls;
    hasNulls = otherHasNulls;
  }
}
