package io.evenkeel.engine.batch;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * 64-bit hashes of some columns of each row. They depend on the values and the seed alone, so they
 * are the same in every task and attempt. They are unrelated to the hash that Spark partitions by.
 */
public final class RowHasher {
  // Rows that one hash has put together must look random to the next. Spills count up from one.
  static final long ROUTING_SEED = -2;
  static final long SHARING_SEED = -1;

  private final int[] columns;
  private final long seed;
  private long[] hashes = new long[0];

  public RowHasher(int[] columns, long seed) {
    this.columns = columns;
    this.seed = Words.mix(seed, 1);
  }

  /** Hashes the first {@code width} columns. */
  public static RowHasher ofWholeRows(int width, long seed) {
    return new RowHasher(IntStream.range(0, width).toArray(), seed);
  }

  /** Maps a hash evenly onto {@code [0, buckets)}. */
  public static int bucket(long hash, int buckets) {
    return (int) (((hash >>> 32) * buckets) >>> 32);
  }

  public long[] hash(Batch batch) {
    return hash(batch, 0, batch.size());
  }

  /** The hashes of {@code count} rows, at the start of an array that the next call overwrites. */
  public long[] hash(Batch batch, int from, int count) {
    if (hashes.length < count) {
      hashes = new long[count];
    }
    Arrays.fill(hashes, 0, count, seed);
    for (int index : columns) {
      Column column = batch.column(index);
      column.mixInto(hashes, from, count);
      if (column.hasNulls) {
        for (int i = 0; i < count; i++) {
          hashes[i] += column.nulls[from + i] ? 1 : 0;
        }
      }
    }
    return hashes;
  }
}
