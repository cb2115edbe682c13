package io.evenkeel.engine.join;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.RowHasher;
import io.evenkeel.engine.range.IntervalIndex.Groups;

/**
 * An index from keys to the rows of one batch. A key is named by its <em>head</em>, the first row
 * that has it.
 *
 * <pre>
 * slots    open addressing; each is [bits of the hash | head + 1], or zero
 * heads    for each row, the head of its key
 * </pre>
 */
final class HashTable {
  /** Up to four slots, and an entry in each of the other arrays and in the probe's flags. */
  static final int BYTES_PER_ROW = 8 * Integer.BYTES + 1;

  static final int ABSENT = -1;

  private static final long SEED = 0;

  private final Batch rows;
  private final int[] keys;
  private final long hashMask;
  private final int[] slots;

  /** The bits of a slot that no row number needs. */
  private final int tagBits;

  private final int[] heads;
  private int[] displaced = new int[0];

  private int repeats;

  HashTable(Batch rows, int[] keys, long hashMask) {
    this.rows = rows;
    this.keys = keys;
    this.hashMask = hashMask;
    int powerOfTwo = Integer.highestOneBit(Math.max(1, rows.size()));
    slots = new int[4 * powerOfTwo];
    tagBits = -2 * powerOfTwo;
    heads = new int[rows.size()];
    RowHasher hasher = newHasher(keys);
    for (int from = 0; from < rows.size(); from += Batch.TARGET_ROWS) {
      int count = Math.min(Batch.TARGET_ROWS, rows.size() - from);
      insert(hasher.hash(rows, from, count), from, count);
    }
  }

  static RowHasher newHasher(int[] keys) {
    return new RowHasher(keys, SEED);
  }

  /** The rows whose key an earlier row has. */
  int repeats() {
    return repeats;
  }

  /** Puts some rows in groups by key, in the given order. A group is numbered by its head. */
  Groups groupByKey(int[] orderedRows) {
    int[] starts = new int[heads.length];
    int[] ends = new int[heads.length];
    for (int row : orderedRows) {
      if (heads[row] != ABSENT) {
        ends[heads[row]]++;
      }
    }
    int total = 0;
    for (int head = 0; head < heads.length; head++) {
      starts[head] = total;
      total += ends[head];
      ends[head] = starts[head];
    }
    int[] members = new int[total];
    for (int row : orderedRows) {
      if (heads[row] != ABSENT) {
        members[ends[heads[row]]++] = row;
      }
    }
    return new Groups(members, starts, ends);
  }

  /**
   * Sets {@code found[i]} to the head for the key of the probe's row i, or to {@link #ABSENT}.
   * Slots and keys are visited in separate passes, which lets their cache misses overlap.
   */
  void find(Batch probe, int[] probeKeys, long[] hashes, int[] found) {
    int count = probe.size();
    findByTag(hashes, found, count);
    for (int k = 0; k < keys.length; k++) {
      rows.column(keys[k]).rejectUnequal(probe.column(probeKeys[k]), found, count);
    }
    for (int i = 0; i < count; i++) {
      if (found[i] == Column.UNEQUAL) {
        found[i] = headIn(slots[slotOf(hashes[i] & hashMask, probe, probeKeys, i)]);
      }
    }
    if (probe.mayHaveNulls(probeKeys)) {
      for (int i = 0; i < count; i++) {
        if (probe.anyNull(probeKeys, i)) {
          found[i] = ABSENT;
        }
      }
    }
  }

  /** The first pass branches on nothing that it loads, and leaves collisions to the second. */
  private void findByTag(long[] hashes, int[] found, int count) {
    if (displaced.length < count) {
      displaced = new int[count];
    }
    int mask = slots.length - 1;
    int collisions = 0;
    for (int i = 0; i < count; i++) {
      long hash = hashes[i] & hashMask;
      int entry = slots[(int) hash & mask];
      found[i] = headIn(entry);
      displaced[collisions] = i;
      collisions += oneUnlessZero(entry) & oneUnlessZero((entry & tagBits) ^ tagOf(hash));
    }
    for (int collision = 0; collision < collisions; collision++) {
      long hash = hashes[displaced[collision]] & hashMask;
      int slot = (int) hash & mask;
      do {
        slot = (slot + 1) & mask;
      } while ((slots[slot] & tagBits) != tagOf(hash) && slots[slot] != 0);
      found[displaced[collision]] = headIn(slots[slot]);
    }
  }

  private void insert(long[] hashes, int from, int count) {
    // Brings the slots into the cache, many at a time. The heads are overwritten below.
    for (int i = 0; i < count; i++) {
      heads[from + i] = slots[(int) hashes[i] & (slots.length - 1)];
    }
    boolean mayHaveNulls = rows.mayHaveNulls(keys);
    for (int i = 0; i < count; i++) {
      int row = from + i;
      if (mayHaveNulls && rows.anyNull(keys, row)) {
        heads[row] = ABSENT;
        continue;
      }
      long hash = hashes[i] & hashMask;
      int slot = slotOf(hash, rows, keys, row);
      if (slots[slot] == 0) {
        slots[slot] = tagOf(hash) | (row + 1);
      } else {
        repeats++;
      }
      heads[row] = headIn(slots[slot]);
    }
  }

  /** The slot that holds the key of the given row, or else the empty one where it belongs. */
  private int slotOf(long hash, Batch batch, int[] batchKeys, int row) {
    int mask = slots.length - 1;
    for (int slot = (int) hash & mask; ; slot = (slot + 1) & mask) {
      int entry = slots[slot];
      if (entry == 0
          || ((entry & tagBits) == tagOf(hash)
              && rows.valuesEqual(keys, headIn(entry), batch, batchKeys, row))) {
        return slot;
      }
    }
  }

  private int tagOf(long hash) {
    return (int) (hash >>> Integer.SIZE) & tagBits;
  }

  private int headIn(int entry) {
    return (entry & ~tagBits) - 1;
  }

  private static int oneUnlessZero(int value) {
    return (value | -value) >>> (Integer.SIZE - 1);
  }
}
