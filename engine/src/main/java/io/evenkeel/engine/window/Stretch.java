package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Consecutive rows of a window's inputs, between the outlines of those before and after them. Ends
 * are exclusive. One more row, which is all NULL, follows the last.
 */
final class Stretch {
  private static final byte STARTS_PEERS = 1;
  private static final byte STARTS_PARTITION = 2;

  private final WindowSpec spec;
  private final Batch rows;
  private final List<Gap> gaps = new ArrayList<>();

  /** The rows left out up to and including each gap, after a zero. */
  private long[] skippedRows = new long[1];

  private byte[] starts = new byte[0];
  private int[] partitionStarts = new int[0];
  private int[] partitionEnds = new int[0];
  private int[] peersStarts = new int[0];
  private int[] peersEnds = new int[0];
  private int ownStart;
  private int ownEnd;
  private int size;

  Stretch(WindowSpec spec) {
    this.spec = spec;
    rows = new Batch(spec.kinds());
  }

  /** Takes two outlines, and the inputs of the rows between them. Any of the three may be empty. */
  void load(Batch before, Batch own, Batch after) {
    ownStart = before.size();
    ownEnd = ownStart + own.size();
    size = ownEnd + after.size();
    rows.clear();
    rows.ensureCapacity(size + 1);
    gaps.clear();
    addOutline(before);
    rows.append(own);
    addOutline(after);
    for (int column = 0; column < rows.width(); column++) {
      rows.column(column).setNull(size);
    }
    rows.setSize(size + 1);

    skippedRows = new long[gaps.size() + 1];
    for (int i = 0; i < gaps.size(); i++) {
      skippedRows[i + 1] = skippedRows[i] + gaps.get(i).rows();
    }
    findGroups();
  }

  Batch rows() {
    return rows;
  }

  /** It is also the number of the row that is all NULL. */
  int size() {
    return size;
  }

  int ownStart() {
    return ownStart;
  }

  int ownEnd() {
    return ownEnd;
  }

  int partitionStart(int row) {
    return partitionStarts[row];
  }

  int partitionEnd(int row) {
    return partitionEnds[row];
  }

  int peersStart(int row) {
    return peersStarts[row];
  }

  int peersEnd(int row) {
    return peersEnds[row];
  }

  /** A row near another, or the nearest edge of their partition. */
  int withinPartition(int row, int offset) {
    return Math.min(partitionEnds[row], Math.max(partitionStarts[row], row + offset));
  }

  /** Null for one of the own rows. */
  @Nullable Gap gapBefore(int row) {
    return row >= ownStart && row < ownEnd ? null : gaps.get(gapsUpTo(row) - 1);
  }

  /** How far one row is past another, with those that are left out. */
  long distance(int from, int to) {
    return to - from + skippedRows[gapsUpTo(to)] - skippedRows[gapsUpTo(from)];
  }

  /** The runs of ties that start after one row, up to and including another. */
  long peerGroupsAfter(int from, int to) {
    long groups = 0;
    for (int row = from + 1; row <= to; row++) {
      Gap gap = gapBefore(row);
      groups += (starts[row] == 0 ? 0 : 1) + (gap == null ? 0 : gap.peerGroups());
    }
    return groups;
  }

  private int gapsUpTo(int row) {
    return Math.min(row + 1, ownStart) + Math.max(0, row + 1 - ownEnd);
  }

  private void addOutline(Batch outline) {
    rows.append(outline);
    for (int row = 0; row < outline.size(); row++) {
      gaps.add(Gap.read((BytesColumn) outline.column(rows.width()), row));
    }
  }

  private void findGroups() {
    if (starts.length <= size) {
      starts = new byte[2 * size + 1];
      partitionStarts = new int[starts.length];
      partitionEnds = new int[starts.length];
      peersStarts = new int[starts.length];
      peersEnds = new int[starts.length];
    }
    Arrays.fill(starts, 0, size, (byte) 0);
    spec.orderKeys().forEach(key -> markChanges(rows.column(key), STARTS_PEERS));
    spec.partitionKeys().forEach(key -> markChanges(rows.column(key), STARTS_PARTITION));
    for (int row = 0, partition = 0, peers = 0; row < size; row++) {
      partition = starts[row] >= STARTS_PARTITION ? row : partition;
      peers = starts[row] >= STARTS_PEERS ? row : peers;
      partitionStarts[row] = partition;
      peersStarts[row] = peers;
    }
    for (int row = size - 1, partition = size, peers = size; row >= 0; row--) {
      partitionEnds[row] = partition;
      peersEnds[row] = peers;
      partition = starts[row] >= STARTS_PARTITION ? row : partition;
      peers = starts[row] >= STARTS_PEERS ? row : peers;
    }
  }

  private void markChanges(Column key, byte mark) {
    for (int row = 1; row < size; row++) {
      boolean same = key.valueEquals(row, key, row - 1) && key.isNull(row) == key.isNull(row - 1);
      starts[row] = same ? starts[row] : mark;
    }
  }
}
