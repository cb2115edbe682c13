package io.evenkeel.engine.batch;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a {@link Combiner} holds, one for each group. Values of any length cannot be
 * overwritten, so a row that brings a new minimum or maximum is kept as well, and pointed to.
 *
 * <pre>
 * rows     the first row of each group, in which sums are kept, and those later rows
 * holders  for a MIN or MAX column, and each first row, the row with the extreme value so far
 * slots    open addressing; each is [upper half of the hash | first row + 1], or zero
 * latest   for the first row in a slot, that of the group that is filled now, as a sum may be full
 * </pre>
 */
final class MergedRows {
  private static final long TAG_BITS = 0xFFFFFFFF00000000L;
  private static final int SLOTS_PER_ROW = 2;

  /** The target of a row that starts a group. */
  private static final int NO_TARGET = -1;

  private final List<ColumnKind> kinds;
  private final Merge[] merges;
  private final int[] equalColumns;
  private final int[] sumColumns;
  private final int[] extremeColumns;
  private final RowHasher hasher;
  private final Batch rows;
  private final int[][] holders;

  private long[] slots = new long[2];
  private int[] firstRows = new int[0];
  private int[] latest = new int[0];
  private int groups;

  /** For the batch being added: the first row of each row's group, and the rows that start one. */
  private int[] targets = new int[0];

  private int[] starters = new int[0];

  MergedRows(List<ColumnKind> kinds, List<Merge> merges) {
    this.kinds = kinds;
    this.merges = merges.toArray(Merge[]::new);
    equalColumns = columnsOf(Merge.Kind.EQUAL);
    sumColumns = columnsOf(Merge.Kind.SUM);
    extremeColumns = columnsOf(Merge.Kind.MIN, Merge.Kind.MAX);
    hasher = new RowHasher(equalColumns, 0);
    rows = new Batch(kinds);
    holders = new int[kinds.size()][0];
  }

  int rows() {
    return rows.size();
  }

  long retainedBytesWith(Batch extra) {
    return rows.retainedBytesWith(
        extra, 2 * SLOTS_PER_ROW * Long.BYTES + (2 + extremeColumns.length) * Integer.BYTES);
  }

  /** Returns how many of the rows were merged into others. */
  int add(Batch batch) {
    makeRoom(batch.size());
    int groupsBefore = groups;
    int started = findGroups(batch);
    int next = rows.size();
    rows.appendSelected(batch, starters, 0, started);
    for (int i = 0; i < started; i++) {
      startGroup(next + i);
    }
    for (int row = 0; row < batch.size(); row++) {
      int target = targets[row];
      if (target != NO_TARGET && !mergeInto(latest[target], batch, row)) {
        latest[target] = rows.size();
        rows.append(batch, row, 1);
        startGroup(latest[target]);
      }
    }
    return batch.size() - (groups - groupsBefore);
  }

  /** One row for each group. Nothing may be added afterwards. */
  BatchSource drain() {
    Batch out = new Batch(kinds);
    for (int column : extremeColumns) {
      int[] holderOfRow = holders[column];
      holders[column] =
          Arrays.stream(firstRows, 0, groups).map(first -> holderOfRow[first]).toArray();
    }
    return new BatchSource() {
      private int taken;

      @Override
      public @Nullable Batch next() {
        if (taken == groups) {
          return null;
        }
        int count = countGroupsInBatch(taken);
        out.clear();
        out.ensureCapacity(count);
        for (int column = 0; column < merges.length; column++) {
          int[] sources = holders[column].length == 0 ? firstRows : holders[column];
          out.column(column).gather(0, rows.column(column), sources, taken, count);
        }
        out.setSize(count);
        taken += count;
        return out;
      }
    };
  }

  /** Each extreme value comes from a row of its own, so those columns are measured separately. */
  private int countGroupsInBatch(int firstGroup) {
    int[] extremeBytesColumns =
        IntStream.of(extremeColumns).filter(i -> kinds.get(i) == ColumnKind.BYTES).toArray();
    long maxBytes = Batch.TARGET_BYTES / (1 + extremeBytesColumns.length);
    int count = Math.min(Batch.TARGET_ROWS, groups - firstGroup);
    count = rows.countSelectedWithin(firstRows, firstGroup, count, maxBytes);
    for (int column : extremeBytesColumns) {
      Batch values = rows.select(new int[] {column});
      count = values.countSelectedWithin(holders[column], firstGroup, count, maxBytes);
    }
    return Math.max(1, count);
  }

  /** Goes by the hash alone. {@link #mergeInto} then compares the values. */
  private int findGroups(Batch batch) {
    long[] hashes = hasher.hash(batch);
    int started = 0;
    for (int row = 0; row < batch.size(); row++) {
      long tag = hashes[row] & TAG_BITS;
      int slot = slotOf(tag);
      targets[row] = (int) slots[slot] - 1;
      if (slots[slot] == 0) {
        slots[slot] = tag | (rows.size() + started + 1);
        starters[started++] = row;
      }
    }
    return started;
  }

  private int slotOf(long tag) {
    int mask = slots.length - 1;
    int slot = (int) (tag >>> Integer.SIZE) & mask;
    while (slots[slot] != 0 && (slots[slot] & TAG_BITS) != tag) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }

  private void startGroup(int first) {
    firstRows[groups++] = first;
    latest[first] = first;
    for (int column : extremeColumns) {
      holders[column][first] = first;
    }
  }

  /**
   * Changes nothing and returns false if the keys differ after all, or a sum would be too large.
   */
  private boolean mergeInto(int first, Batch batch, int row) {
    for (int column : equalColumns) {
      Column held = rows.column(column);
      if (held.isNull(first) != batch.column(column).isNull(row)
          || !held.valueEquals(first, batch.column(column), row)) {
        return false;
      }
    }
    for (int column : sumColumns) {
      if (!merges[column].canAdd(longs(rows, column).get(first), longs(batch, column).get(row))) {
        return false;
      }
    }
    for (int column : sumColumns) {
      if (!batch.column(column).isNull(row)) {
        LongColumn sums = longs(rows, column);
        sums.set(first, sums.get(first) + longs(batch, column).get(row));
        sums.nulls[first] = false;
      }
    }
    keepExtremes(first, batch, row);
    return true;
  }

  private void keepExtremes(int first, Batch batch, int row) {
    int copy = rows.size();
    for (int column : extremeColumns) {
      Column held = rows.column(column);
      Column offered = batch.column(column);
      int holder = holders[column][first];
      if (!offered.isNull(row)
          && (held.isNull(holder) || merges[column].prefers(offered.compare(row, held, holder)))) {
        if (rows.size() == copy) {
          rows.append(batch, row, 1);
        }
        holders[column][first] = copy;
      }
    }
  }

  private void makeRoom(int extraRows) {
    int needed = rows.size() + extraRows;
    if (targets.length < extraRows) {
      targets = new int[extraRows];
      starters = new int[extraRows];
    }
    if (firstRows.length < needed) {
      int capacity = 2 * Integer.highestOneBit(needed);
      firstRows = Arrays.copyOf(firstRows, capacity);
      latest = Arrays.copyOf(latest, capacity);
      for (int column : extremeColumns) {
        holders[column] = Arrays.copyOf(holders[column], capacity);
      }
      long[] old = slots;
      slots = new long[SLOTS_PER_ROW * capacity];
      for (long entry : old) {
        if (entry != 0) {
          slots[slotOf(entry & TAG_BITS)] = entry;
        }
      }
    }
  }

  private int[] columnsOf(Merge.Kind... wanted) {
    return IntStream.range(0, merges.length)
        .filter(column -> List.of(wanted).contains(merges[column].kind()))
        .toArray();
  }

  private static LongColumn longs(Batch batch, int column) {
    return (LongColumn) batch.column(column);
  }
}
