package io.evenkeel.engine.join;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.range.IntervalIndex.Groups;
import java.util.stream.IntStream;

/** Every build row with the probe row's key. */
final class ScannedCandidates implements Candidates {
  private final int[] members;
  private final int[] starts;
  private final int[] ends;
  private int remaining;
  private int head;
  private int position;

  ScannedCandidates(HashTable table, int rows) {
    Groups groups = table.groupByKey(IntStream.range(0, rows).toArray());
    members = groups.members();
    starts = groups.starts();
    ends = groups.ends();
    remaining = members.length;
  }

  @Override
  public int remaining() {
    return remaining;
  }

  @Override
  public void prepare(Batch probe, int[] heads) {}

  @Override
  public void start(int probeRow, int keyHead) {
    head = keyHead;
    position = starts[keyHead];
  }

  @Override
  public int next() {
    return position < ends[head] ? members[position++] : NONE;
  }

  @Override
  public int take(int[] out, int from, int to) {
    int count = Math.min(to - from, ends[head] - position);
    System.arraycopy(members, position, out, from, count);
    position += count;
    return from + count;
  }

  @Override
  public void retire() {
    members[--position] = members[--ends[head]];
    remaining--;
  }
}
