package io.evenkeel.engine.batch;

import java.util.Arrays;
import java.util.List;

/**
 * Writes a batch as self-contained bytes, for the shuffle and for spill files, and reads it back.
 * Those bytes never outlive the application, so they carry no version.
 *
 * <pre>
 * batch    = rows(8) column... padding(8)
 * column   = hasNulls(1) [one bit per row] integers [text, as {@link AlphabetCodec} writes it]
 * integers = minimum(8) bits(1), then (value - minimum) in that many bits per row
 * </pre>
 *
 * The integers are a long column's values, or a bytes column's lengths. A constant column takes no
 * bits. The padding lets both directions move whole words.
 */
public final class BatchCodec {
  private static final int COLUMN_HEADER_BYTES = 3 + Long.BYTES;

  /** Wider values keep to whole bytes, so that Spark's compression can see those that repeat. */
  private static final int MAX_PACKED_BITS = 32;

  private final AlphabetCodec text = new AlphabetCodec();

  private byte[] bytes = new byte[0];
  private int position;
  private long[] lengths = new long[0];

  public byte[] encode(Batch batch) {
    int rows = batch.size();
    long bound =
        batch.usedBytes()
            + (long) batch.width() * COLUMN_HEADER_BYTES
            + (long) batch.width() * (rows / Byte.SIZE + 1)
            + 2 * Long.BYTES;
    if (bytes.length < bound) {
      bytes = new byte[Math.toIntExact(Batch.grownCapacity(bytes.length, bound))];
    }
    position = 0;
    putWord(rows);
    for (int i = 0; i < batch.width(); i++) {
      Column column = batch.column(i);
      putNulls(column, rows);
      if (column instanceof BytesColumn values) {
        putBytes(values, rows);
      } else {
        putIntegers(((LongColumn) column).values, rows);
      }
    }
    putWord(0);
    return Arrays.copyOf(bytes, position);
  }

  /** Into a new batch of the kinds that were encoded. */
  public Batch decode(byte[] encoded, List<ColumnKind> kinds) {
    Batch batch = new Batch(kinds);
    decode(encoded, batch);
    return batch;
  }

  /** Replaces the contents of {@code batch}, which must have the kinds that were encoded. */
  public void decode(byte[] encoded, Batch batch) {
    position = 0;
    int rows = (int) getWord(encoded);
    batch.clear();
    batch.ensureCapacity(rows);
    batch.setSize(rows);
    for (int i = 0; i < batch.width(); i++) {
      Column column = batch.column(i);
      getNulls(encoded, column, rows);
      if (column instanceof BytesColumn values) {
        getBytes(encoded, values, rows);
      } else {
        getIntegers(encoded, ((LongColumn) column).values, rows);
      }
    }
  }

  /** The rows of an encoded batch. */
  public static int rowCount(byte[] encoded) {
    return (int) Words.get(encoded, 0);
  }

  private void putWord(long word) {
    Words.put(bytes, position, word);
    position += Long.BYTES;
  }

  private long getWord(byte[] encoded) {
    position += Long.BYTES;
    return Words.get(encoded, position - Long.BYTES);
  }

  private void putNulls(Column column, int rows) {
    bytes[position++] = (byte) (column.hasNulls ? 1 : 0);
    if (column.hasNulls) {
      for (int first = 0; first < rows; first += Byte.SIZE) {
        int bits = 0;
        for (int row = Math.min(rows, first + Byte.SIZE) - 1; row >= first; row--) {
          bits = bits << 1 | (column.nulls[row] ? 1 : 0);
        }
        bytes[position++] = (byte) bits;
      }
    }
  }

  private void getNulls(byte[] encoded, Column column, int rows) {
    column.hasNulls = encoded[position++] != 0;
    if (column.hasNulls) {
      for (int row = 0; row < rows; row++) {
        column.nulls[row] = (encoded[position + (row >> 3)] >> (row & 7) & 1) != 0;
      }
      position += (rows + Byte.SIZE - 1) / Byte.SIZE;
    }
  }

  private void putIntegers(long[] values, int rows) {
    long min = Long.MAX_VALUE;
    long max = Long.MIN_VALUE;
    for (int row = 0; row < rows; row++) {
      min = Math.min(min, values[row]);
      max = Math.max(max, values[row]);
    }
    // The difference may overflow; read as unsigned, it is still right.
    int bits = Long.SIZE - Long.numberOfLeadingZeros(max - min);
    bits = bits <= MAX_PACKED_BITS ? bits : (bits + Byte.SIZE - 1) & -Byte.SIZE;
    putWord(min);
    bytes[position++] = (byte) bits;
    byte[] out = bytes;
    int at = position;
    long pending = 0;
    int pendingBits = 0;
    for (int row = 0; row < rows; row++) {
      long offset = values[row] - min;
      pending |= offset << pendingBits;
      pendingBits += bits;
      if (pendingBits >= Long.SIZE) {
        Words.put(out, at, pending);
        at += Long.BYTES;
        pendingBits -= Long.SIZE;
        // Two shifts, because Java takes a shift by 64 as a shift by 0.
        pending = offset >>> 1 >>> (bits - pendingBits - 1);
      }
    }
    Words.put(out, at, pending);
    position = at + (pendingBits + Byte.SIZE - 1) / Byte.SIZE;
  }

  private void getIntegers(byte[] encoded, long[] values, int rows) {
    long min = getWord(encoded);
    int bits = encoded[position++];
    long mask = bits == Long.SIZE ? -1 : (1L << bits) - 1;
    int start = position;
    for (int row = 0; row < rows; row++) {
      int bit = row * bits;
      values[row] = ((Words.get(encoded, start + (bit >>> 3)) >>> (bit & 7)) & mask) + min;
    }
    position += (rows * bits + Byte.SIZE - 1) / Byte.SIZE;
  }

  private void putBytes(BytesColumn column, int rows) {
    ensureLengths(rows);
    for (int row = 0; row < rows; row++) {
      lengths[row] = column.length(row);
    }
    putIntegers(lengths, rows);
    position = text.encode(column.data, column.offsets[rows], bytes, position);
  }

  private void getBytes(byte[] encoded, BytesColumn column, int rows) {
    ensureLengths(rows);
    getIntegers(encoded, lengths, rows);
    int end = 0;
    for (int row = 0; row < rows; row++) {
      end += (int) lengths[row];
      column.offsets[row + 1] = end;
    }
    column.ensureData(end);
    position = text.decode(encoded, position, column.data, end);
  }

  private void ensureLengths(int rows) {
    if (lengths.length < rows) {
      lengths = new long[rows];
    }
  }
}
