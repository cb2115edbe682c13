package io.evenkeel.engine.sort;

import static java.util.Objects.requireNonNull;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.ValueSizes;
import io.evenkeel.engine.memory.Workspace;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All rows of a stream in a stable order. They stay in memory for as long as the task can spare it,
 * and are otherwise sorted in runs on disk. Every batch that is read or spilled is bounded by its
 * exact bytes, and a larger row forms a batch alone.
 */
public final class SortedRows {
  private final List<ColumnKind> kinds;
  private final Workspace workspace;
  private final ValueSizes sizes;
  private final SpilledRuns runs;
  private Batch held;
  private int[] heldInOrder = new int[0];
  private long heldBytes;
  private long readerBytes;
  private long size;

  private SortedRows(List<ColumnKind> kinds, RowOrder order, Workspace workspace) {
    this.kinds = kinds;
    this.workspace = workspace;
    sizes = new ValueSizes(kinds);
    runs = new SpilledRuns(kinds, order, workspace);
    held = new Batch(kinds);
  }

  /** Reads the whole input. */
  public SortedRows(
      BatchSource input, List<ColumnKind> kinds, RowOrder order, Workspace workspace) {
    this(kinds, order, workspace);
    BatchSource counted = countRows(input);
    for (Batch batch = counted.next(); batch != null; batch = counted.next()) {
      if (!reserveFor(batch) && held.size() > 0) {
        heldInOrder = RowSorter.sort(held, order);
        spillHeldRows();
        reserveFor(batch);
      }
      held.append(batch);
    }
    heldInOrder = RowSorter.sort(held, order);
    if (!runs.isEmpty()) {
      spillHeldRows();
    }
  }

  /** Stores rows that are in order already on disk, without using the workspace's memory. */
  public static SortedRows writeInOrder(
      BatchSource input, List<ColumnKind> kinds, Workspace workspace) {
    SortedRows rows = new SortedRows(kinds, new RowOrder(List.of()), workspace);
    rows.runs.addRun(rows.countRows(input));
    return rows;
  }

  public List<ColumnKind> kinds() {
    return kinds;
  }

  public long getRowCount() {
    return size;
  }

  public ValueSizes getValueSizes() {
    return sizes;
  }

  /** Any number of readers may be open at once. */
  public Reader newReader() {
    return newReader(IntStream.range(0, kinds.size()).toArray());
  }

  /** A reader of only these columns. */
  public Reader newReader(int[] columns) {
    if (!runs.isEmpty()) {
      // Merged now, as the caller may use the workspace's memory between two reads.
      runs.mergeToFile();
    }
    return new Reader(columns);
  }

  /** Reads the rows for the last time. Their memory and files are freed at the stream's end. */
  public BatchSource batches() {
    BatchSource rows =
        runs.isEmpty() ? newReader().toBatches(workspace.unreservedBytes()) : runs.mergeToStream();
    return new BatchSource() {
      private boolean finished;

      @Override
      public @Nullable Batch next() {
        Batch batch = finished ? null : rows.next();
        if (batch == null && !finished) {
          finished = true;
          runs.deleteFiles();
          freeHeldRows();
        }
        return batch;
      }
    };
  }

  /** Moves the rows to disk if they are in memory, and releases the workspace's memory. */
  public void spillHeldRows() {
    if (held.size() > 0) {
      Batch batch = new Batch(kinds);
      int[] position = {0};
      long maxRowBytes = sizes.getMaxBytes(1);
      runs.addRun(() -> {
        int maxRows = Math.min(Batch.TARGET_ROWS, held.size() - position[0]);
        if (maxRows == 0) {
          return null;
        }
        long maxBytes = workspace.getSpillBatchBytes();
        int count = Math.max(1, countHeldRows(held, position[0], maxRows, maxBytes, maxRowBytes));
        batch.clear();
        batch.appendSelected(held, heldInOrder, position[0], count);
        position[0] += count;
        return batch;
      });
    }
    freeHeldRows();
  }

  /** Reserves memory for the buffers of the reading operator, in addition to that of the rows. */
  public boolean tryReserveReaderBytes(long bytes) {
    boolean granted = workspace.tryHold(heldBytes + bytes);
    readerBytes = granted ? bytes : readerBytes;
    return granted;
  }

  private BatchSource countRows(BatchSource input) {
    return input.map(batch -> {
      size += batch.size();
      sizes.add(batch);
      return batch;
    });
  }

  private boolean reserveFor(Batch batch) {
    heldBytes = held.retainedBytesWith(batch, RowSorter.BYTES_PER_ROW);
    return workspace.tryHold(heldBytes);
  }

  private void freeHeldRows() {
    held = new Batch(kinds);
    heldInOrder = new int[0];
    heldBytes = 0;
    workspace.release();
  }

  /** How many rows at {@code from} in sort order fit {@code maxBytes}, in some held columns. */
  private int countHeldRows(Batch columns, int from, int maxRows, long maxBytes, long maxRowBytes) {
    return maxRows * maxRowBytes <= maxBytes
        ? maxRows
        : columns.countSelectedWithin(heldInOrder, from, maxRows, maxBytes);
  }

  /** Goes through the rows once. It carries on from the file if they move there meanwhile. */
  public final class Reader {
    private final int[] columns;
    private final long maxRowBytes;
    private long position;
    private @Nullable BatchSource file;

    /** The file's current batch, and the position of its first row. */
    private Batch stored = Batch.viewOf(0);

    private long storedFrom;

    private Reader(int[] columns) {
      this.columns = columns;
      maxRowBytes = IntStream.of(columns).mapToLong(column -> sizes.getMaxBytes(column, 1)).sum();
    }

    public boolean hasMore() {
      return position < size;
    }

    /** Goes on from where another is, which must not be behind this one. */
    public void catchUpWith(Reader other) {
      position = other.position;
    }

    /**
     * Appends as many rows as keep the batch within both limits, and one row if it is empty. That
     * number is the same whether the rows are in memory or on disk.
     */
    public void fill(Batch batch, int maxRows, long maxBytes) {
      while (hasMore() && batch.size() < maxRows) {
        int count = countNextRows(maxRows - batch.size(), maxBytes - batch.usedBytes());
        if (count == 0 && batch.size() > 0) {
          return;
        }
        appendNextRows(batch, Math.max(1, count));
      }
    }

    /** The remaining rows, in batches of at most {@code maxBytes}. */
    public BatchSource toBatches(long maxBytes) {
      Batch batch = new Batch(IntStream.of(columns).mapToObj(kinds::get).toList());
      return () -> {
        batch.clear();
        fill(batch, Batch.TARGET_ROWS, maxBytes);
        return batch.size() == 0 ? null : batch;
      };
    }

    /** How many rows of the current batch fit both limits. There must be a next row. */
    private int countNextRows(int maxRows, long maxBytes) {
      workspace.stopIfKilled();
      if (runs.isEmpty() && workspace.isRevoked()) {
        spillHeldRows();
        tryReserveReaderBytes(readerBytes);
      }
      if (runs.isEmpty()) {
        int rowCount = (int) Math.min(maxRows, size - position);
        return countHeldRows(held.select(columns), (int) position, rowCount, maxBytes, maxRowBytes);
      }
      if (file == null) {
        file = runs.mergeToFile().read();
      }
      while (position >= storedFrom + stored.size()) {
        storedFrom += stored.size();
        stored = requireNonNull(file.next()).select(columns);
      }
      int from = (int) (position - storedFrom);
      return stored.countRowsWithin(from, Math.min(maxRows, stored.size() - from), maxBytes);
    }

    private void appendNextRows(Batch batch, int count) {
      if (runs.isEmpty()) {
        batch.appendSelected(held.select(columns), heldInOrder, (int) position, count);
      } else {
        batch.append(stored, (int) (position - storedFrom), count);
      }
      position += count;
    }
  }
}
