package io.evenkeel.engine.batch;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A histogram of each column's value lengths, by powers of two. It gives an upper bound on the
 * bytes of any N of the rows, which an average does not where large rows are adjacent.
 */
public final class ValueSizes {
  /** If no value of a batch's column is longer, all are counted as long as the longest. */
  private static final int MAX_SHORT_LENGTH = 128;

  /** By column and by the bit length of a value's length. Empty for a column of longs. */
  private final long[][] counts;

  private final int[] maxLengths;

  public ValueSizes(List<ColumnKind> kinds) {
    counts =
        kinds.stream()
            .map(kind -> new long[kind == ColumnKind.BYTES ? Integer.SIZE : 0])
            .toArray(long[][]::new);
    maxLengths = new int[kinds.size()];
  }

  public void add(Batch batch) {
    for (int column = 0; column < counts.length; column++) {
      if (batch.column(column) instanceof BytesColumn values) {
        int maxLength = values.getMaxLength(batch.size());
        maxLengths[column] = Math.max(maxLengths[column], maxLength);
        if (maxLength <= MAX_SHORT_LENGTH) {
          counts[column][getBucket(maxLength)] += batch.size();
        } else {
          for (int row = 0; row < batch.size(); row++) {
            counts[column][getBucket(values.length(row))]++;
          }
        }
      }
    }
  }

  /** As bytes, which every serializer of Spark's can send to the driver. */
  public byte[] encode() {
    ByteBuffer out =
        ByteBuffer.allocate(counts.length * (Integer.BYTES + Integer.SIZE * Long.BYTES));
    for (int column = 0; column < counts.length; column++) {
      out.putInt(maxLengths[column]);
      for (long count : counts[column]) {
        out.putLong(count);
      }
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  /** Adds the rows that an {@linkplain #encode encoded} histogram of the same kinds has counted. */
  public void mergeEncoded(byte[] encoded) {
    ByteBuffer in = ByteBuffer.wrap(encoded);
    for (int column = 0; column < counts.length; column++) {
      maxLengths[column] = Math.max(maxLengths[column], in.getInt());
      for (int bucket = 0; bucket < counts[column].length; bucket++) {
        counts[column][bucket] += in.getLong();
      }
    }
  }

  /** The length of a column's longest value, or 0 for a column of longs. */
  public int getMaxLength(int column) {
    return maxLengths[column];
  }

  /** No {@code rowCount} distinct rows have more {@link Batch#usedBytes} than this. */
  public long getMaxBytes(int rowCount) {
    return IntStream.range(0, counts.length).mapToLong(i -> getMaxBytes(i, rowCount)).sum();
  }

  /** Likewise for one column. */
  public long getMaxBytes(int column, int rowCount) {
    if (counts[column].length == 0) {
      return (long) rowCount * LongColumn.BYTES_PER_ROW;
    }
    long bytes = (long) rowCount * BytesColumn.BYTES_PER_ROW;
    long remainingRows = rowCount;
    for (int bucket = getBucket(maxLengths[column]); bucket > 0 && remainingRows > 0; bucket--) {
      long rows = Math.min(remainingRows, counts[column][bucket]);
      bytes += rows * Math.min(maxLengths[column], (1L << bucket) - 1);
      remainingRows -= rows;
    }
    return bytes;
  }

  private static int getBucket(int length) {
    return Integer.SIZE - Integer.numberOfLeadingZeros(length);
  }
}
