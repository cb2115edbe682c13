package io.evenkeel.engine.join;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.range.BoundsFunction;
import io.evenkeel.engine.range.IntervalIndex;

/** The build rows with the probe row's key whose intervals overlap its own, and a few more. */
final class SearchedCandidates implements Candidates {
  private static final int RUN_LENGTH = 32;
  private static final int UNSEEN_LENGTH = 7 * RUN_LENGTH;

  private final IntervalIndex index;
  private final BoundsFunction probeBounds;
  private final int[] members;
  private int remaining;
  private int row;
  private int first;
  private int position;

  SearchedCandidates(
      HashTable table, Batch build, BoundsFunction buildBounds, BoundsFunction probeBounds) {
    this.probeBounds = probeBounds;
    index = new IntervalIndex(build, buildBounds.of(build), table::groupByKey);
    members = index.groups().members();
    remaining = members.length;
  }

  @Override
  public int remaining() {
    return remaining;
  }

  @Override
  public void prepare(Batch probe, int[] heads) {
    index.prepare(probeBounds.of(probe), heads, probe.size());
  }

  @Override
  public void start(int probeRow, int head) {
    row = probeRow;
    first = index.groups().starts()[head];
    position = index.lastCandidate(probeRow);
  }

  @Override
  public int next() {
    int found = index.previous(row, first, position);
    position = found - 1;
    return found < 0 ? NONE : members[found];
  }

  @Override
  public int take(int[] out, int from, int to) {
    int end = from;
    int at = position;
    while (end < to && (at = index.previous(row, first, at)) >= 0) {
      int last = Math.max(first - 1, at - Math.min(RUN_LENGTH, to - end));
      int before = end;
      end = index.takeRun(row, at, last, out, end);
      at = last;
      if (end - before == RUN_LENGTH) {
        // Where everything overlaps, looking costs more than letting the condition reject a few.
        int count = Math.min(Math.min(UNSEEN_LENGTH, to - end), at - first + 1);
        System.arraycopy(members, at - count + 1, out, end, count);
        end += count;
        at -= count;
      }
    }
    position = at;
    return end;
  }

  @Override
  public void retire() {
    index.remove(position + 1);
    remaining--;
  }
}
