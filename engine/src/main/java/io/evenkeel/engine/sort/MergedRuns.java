package io.evenkeel.engine.sort;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Sorted streams as one. Of equal rows, that of the earlier stream comes first.
 *
 * <p>A binary heap of the streams selects the rows, which are then copied column by column.
 */
final class MergedRuns implements BatchSource {
  private final List<BatchSource> runs;
  private final RowOrder order;
  private final long maxBatchBytes;
  private final Batch out;

  /** For each run: its current batch, the next row of that, and the row's sort prefix. */
  private final Batch[] batches;

  private final int[] positions;
  private final long[] prefixes;

  /** The indexes of the runs that have rows left. */
  private final int[] heap;

  private int heapSize;

  /** The rows that are selected and not yet copied. */
  private final int[] pendingRuns = new int[Batch.TARGET_ROWS];

  private final int[] pendingRows = new int[Batch.TARGET_ROWS];
  private int pendingCount;

  /**
   * @param maxBatchBytes only a batch of one row is larger
   */
  MergedRuns(List<BatchSource> runs, List<ColumnKind> kinds, RowOrder order, long maxBatchBytes) {
    this.runs = runs;
    this.order = order;
    this.maxBatchBytes = maxBatchBytes;
    out = new Batch(kinds);
    batches = new Batch[runs.size()];
    positions = new int[runs.size()];
    prefixes = new long[runs.size()];
    heap = new int[runs.size()];
    for (int run = 0; run < runs.size(); run++) {
      batches[run] = new Batch(kinds);
      if (readNextBatch(run)) {
        heap[heapSize++] = run;
      }
    }
    for (int index = heapSize / 2 - 1; index >= 0; index--) {
      siftDown(index);
    }
  }

  @Override
  public @Nullable Batch next() {
    out.clear();
    long bytes = 0;
    for (int rowCount = 0; rowCount < Batch.TARGET_ROWS && heapSize > 0; rowCount++) {
      int run = heap[0];
      int row = positions[run];
      bytes += batches[run].getRangeBytes(row, row + 1);
      if (bytes > maxBatchBytes && rowCount > 0) {
        break;
      }
      pendingRuns[pendingCount] = run;
      pendingRows[pendingCount++] = row;
      advanceRun(run);
    }
    copyPendingRows();
    return out.size() == 0 ? null : out;
  }

  /** The run must be the heap's root. */
  private void advanceRun(int run) {
    if (++positions[run] < batches[run].size()) {
      prefixes[run] = order.getPrefix(batches[run], positions[run]);
    } else {
      // Reading overwrites the batch that pending rows refer to.
      copyPendingRows();
      if (!readNextBatch(run)) {
        heap[0] = heap[--heapSize];
      }
    }
    siftDown(0);
  }

  private boolean readNextBatch(int run) {
    Batch batch = runs.get(run).next();
    if (batch == null) {
      return false;
    }
    batches[run] = batch;
    positions[run] = 0;
    prefixes[run] = order.getPrefix(batch, 0);
    return true;
  }

  private void copyPendingRows() {
    out.appendInterleaved(batches, pendingRuns, pendingRows, pendingCount);
    pendingCount = 0;
  }

  private void siftDown(int start) {
    int run = heap[start];
    int index = start;
    for (int child = 2 * index + 1; child < heapSize; child = 2 * index + 1) {
      if (child + 1 < heapSize && precedes(heap[child + 1], heap[child])) {
        child++;
      }
      if (precedes(run, heap[child])) {
        break;
      }
      heap[index] = heap[child];
      index = child;
    }
    heap[index] = run;
  }

  private boolean precedes(int run, int other) {
    if (prefixes[run] != prefixes[other]) {
      return prefixes[run] < prefixes[other];
    }
    int comparison =
        order.compare(0, batches[run], positions[run], batches[other], positions[other]);
    return comparison == 0 ? run < other : comparison < 0;
  }
}
