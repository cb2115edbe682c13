package io.evenkeel.engine.batch;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects rows bound for any number of partitions and gives them back as batches of one partition
 * each.
 *
 * <p>All rows share one buffer, so memory does not depend on the number of partitions. Neighbouring
 * rows of one partition are a <i>run</i>, and only the runs' numbers are sorted. Rows of a
 * partition keep their order.
 */
public final class PartitionBuffer {
  private static final int INDEX_BYTES_PER_RUN = 3 * Integer.BYTES;

  /** Shorter runs are faster to gather row by row than to copy whole. */
  private static final int LONG_RUN_ROWS = 8;

  private final List<ColumnKind> kinds;
  private final Batch rows;
  private final Batch out;
  private final int[] partitionEnds;
  private final int[] gathered = new int[Batch.TARGET_ROWS];
  private int[] partitionOfRun = new int[0];
  private int[] runStarts = new int[1];
  private int[] sorted = new int[0];
  private int runs;
  private ValueSizes sizes;

  private boolean draining;
  private long maxRowBytes;
  private int drained;
  private int partition;

  public PartitionBuffer(List<ColumnKind> kinds, int partitions) {
    this.kinds = kinds;
    sizes = new ValueSizes(kinds);
    rows = new Batch(kinds);
    out = new Batch(kinds);
    partitionEnds = new int[partitions];
  }

  public long usedBytes() {
    return rows.usedBytes() + (long) runs * INDEX_BYTES_PER_RUN;
  }

  public long retainedBytesWith(Batch extra) {
    return rows.retainedBytesWith(extra, 0) + runCapacityWith(extra) * INDEX_BYTES_PER_RUN;
  }

  /**
   * Adds at most {@link Batch#TARGET_ROWS} rows. Not allowed between the first call of {@link
   * #drain} and the one that ends it.
   */
  public void add(Batch batch, int[] partitions) {
    int count = batch.size();
    sizes.add(batch);
    int capacity = (int) runCapacityWith(batch);
    if (sorted.length < capacity) {
      partitionOfRun = Arrays.copyOf(partitionOfRun, capacity);
      runStarts = Arrays.copyOf(runStarts, capacity + 1);
      sorted = new int[capacity];
    }
    if (count < partitionEnds.length) {
      for (int row = 0; row < count; row++) {
        addRun(partitions[row], 1);
      }
      rows.append(batch);
      return;
    }
    // Sorted while it is still in the cache, the batch is later read in runs and not row by row.
    sort(partitions, count);
    for (int p = 0, start = 0; start < count; start = partitionEnds[p++]) {
      if (partitionEnds[p] > start) {
        addRun(p, partitionEnds[p] - start);
      }
    }
    if (runStarts[runs - 1] == rows.size()) {
      rows.append(batch);
    } else {
      rows.appendSelected(batch, sorted, 0, count);
    }
  }

  /**
   * The next batch, of {@link #partition()}, or null once the buffer is empty again. It exceeds
   * {@link Batch#TARGET_BYTES} only if it is one run, and so a part of one added batch.
   */
  public @Nullable Batch drain() {
    if (!draining) {
      sort(partitionOfRun, runs);
      draining = true;
      maxRowBytes = sizes.getMaxBytes(1);
      drained = 0;
      partition = 0;
    }
    if (drained == runs) {
      rows.clear();
      runs = 0;
      sizes = new ValueSizes(kinds);
      draining = false;
      return null;
    }
    while (partitionEnds[partition] == drained) {
      partition++;
    }
    int first = drained;
    int count = 0;
    do {
      count += lengthOf(sorted[drained++]);
    } while (drained < partitionEnds[partition]
        && count + lengthOf(sorted[drained]) <= Batch.TARGET_ROWS);
    if (count * maxRowBytes > Batch.TARGET_BYTES) {
      count = limitToTargetBytes(first);
    }
    copyOut(first, drained, count);
    return out;
  }

  /** The partition of the batch that {@link #drain} last returned. */
  public int partition() {
    return partition;
  }

  /**
   * Lowers {@link #drained} until the runs from {@code sorted[first]} on fit one batch, and returns
   * their row count.
   */
  private int limitToTargetBytes(int first) {
    int rowCount = 0;
    long bytes = 0;
    for (int i = first; i < drained; i++) {
      bytes += rows.getRangeBytes(runStarts[sorted[i]], runStarts[sorted[i] + 1]);
      if (bytes > Batch.TARGET_BYTES && i > first) {
        drained = i;
      } else {
        rowCount += lengthOf(sorted[i]);
      }
    }
    return rowCount;
  }

  private long runCapacityWith(Batch extra) {
    return Batch.grownCapacity(sorted.length, (long) runs + extra.size());
  }

  private void addRun(int target, int length) {
    partitionOfRun[runs] = target;
    runStarts[runs + 1] = runStarts[runs] + length;
    runs++;
  }

  private int lengthOf(int run) {
    return runStarts[run + 1] - runStarts[run];
  }

  /** Fills {@link #out} with the runs {@code sorted[from..to)}, which hold {@code count} rows. */
  private void copyOut(int from, int to, int count) {
    out.clear();
    if (count >= LONG_RUN_ROWS * (to - from)) {
      for (int i = from; i < to; i++) {
        out.append(rows, runStarts[sorted[i]], lengthOf(sorted[i]));
      }
      return;
    }
    int next = 0;
    for (int i = from; i < to; i++) {
      for (int row = runStarts[sorted[i]]; row < runStarts[sorted[i] + 1]; row++) {
        gathered[next++] = row;
      }
    }
    out.appendSelected(rows, gathered, 0, count);
  }

  /** A stable counting sort of indexes, into {@link #sorted} and {@link #partitionEnds}. */
  private void sort(int[] partitions, int count) {
    int[] next = partitionEnds;
    Arrays.fill(next, 0);
    for (int row = 0; row < count; row++) {
      next[partitions[row]]++;
    }
    int start = 0;
    for (int p = 0; p < next.length; p++) {
      int size = next[p];
      next[p] = start;
      start += size;
    }
    for (int row = 0; row < count; row++) {
      sorted[next[partitions[row]]++] = row;
    }
  }
}
