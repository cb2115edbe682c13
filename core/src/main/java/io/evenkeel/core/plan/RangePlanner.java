package io.evenkeel.core.plan;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.CrossPlanner.Meeting;
import io.evenkeel.core.plan.Source.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Plans a range join without a key, from a sample of each side.
 *
 * <p>One side is the <em>anchor</em>. Each of its cells is in one meeting, with every cell of the
 * other side that may overlap it. So a pair meets once, and an anchor row meets all its partners
 * and can be judged there. A full outer join makes a second pass with the other anchor.
 */
public final class RangePlanner {
  /** A join that stops at a row's first partner is taken to test about this many. */
  private static final double TESTS_PER_JUDGED_ROW = 4;

  private final JoinOutput output;
  private final List<SampledInterval> left;
  private final List<SampledInterval> right;
  private final PlannerLimits limits;
  private final int[] cuts;
  private final RangeCells cells;

  /**
   * @param cuts from {@link RangeCuts}
   */
  public RangePlanner(
      JoinOutput output,
      List<SampledInterval> left,
      List<SampledInterval> right,
      int[] cuts,
      PlannerLimits limits) {
    this.output = output;
    this.left = left;
    this.right = right;
    this.limits = limits;
    this.cuts = cuts.clone();
    cells = new RangeCells(cuts.length + 1);
  }

  /** The inputs must have been shuffled by cell, or with no cuts in any way. */
  public JoinLayout layOut(JoinInput.Shuffled leftRows, JoinInput.Shuffled rightRows) {
    List<Meeting> meetings = new ArrayList<>();
    if (cuts.length == 0) {
      double pairs = Arrays.stream(pairsByCell(anchor(), output)).sum();
      meetings.add(new Meeting(leftRows.everything(), rightRows.everything(), output, pairs));
    } else {
      Side anchor = anchor();
      JoinInput.Shuffled anchorRows = anchor.pick(leftRows, rightRows);
      JoinInput.Shuffled otherRows = anchor.pick(rightRows, leftRows);
      addPass(meetings, anchor, output.withoutJudging(anchor.other()), anchorRows, otherRows);
      if (output.judges(anchor.other())) {
        addPass(
            meetings, anchor.other(), output.onlyJudging(anchor.other()), otherRows, anchorRows);
      }
    }
    return new CrossPlanner(leftRows, rightRows, limits).layOut(meetings);
  }

  private void addPass(
      List<Meeting> meetings,
      Side anchor,
      JoinOutput emitted,
      JoinInput.Shuffled own,
      JoinInput.Shuffled other) {
    double[] pairs = pairsByCell(anchor, emitted);
    double[] work = workByCell(own, other, pairs);
    // Short intervals that happen to cross a cut go with those that start in the same bin, which
    // saves reading the other side once more for them.
    boolean foldsLevelOne = own.rows(Slice.whole(cells.cellsOf(1))) > 0;
    for (int bin = 0; foldsLevelOne && bin < cells.cellsOf(0).size(); bin++) {
      int crossing = cells.cellsOf(1).start() + bin;
      work[bin] = Math.max(work[bin], work[crossing] - pairs[crossing]) + pairs[crossing];
      pairs[bin] += pairs[crossing];
      work[crossing] = 0;
    }
    RangeRefiner refiner =
        new RangeRefiner(work, Target.ofTotal(Arrays.stream(work).sum(), limits), range -> false);
    for (int level = 0; level < cells.levels(); level++) {
      if (level == 1 && foldsLevelOne) {
        continue;
      }
      for (PartitionRange run : refiner.refine(List.of(cells.cellsOf(level)))) {
        boolean folded = level == 0 && foldsLevelOne;
        PartitionRange widest = folded ? run.shiftedBy(cells.cellsOf(1).start()) : run;
        Slice anchored = Slice.whole(folded ? List.of(run, widest) : List.of(run));
        Slice touching = Slice.whole(cells.cellsTouching(cells.binsOf(folded ? 1 : level, widest)));
        meetings.add(Meeting.of(anchor, anchored, touching, emitted, run.sum(pairs)));
      }
    }
    if (emitted.emitsUnmatched(anchor)) {
      meetings.add(
          Meeting.of(anchor, Slice.whole(own.nullKeys()), Slice.whole(List.of()), emitted, 0));
    }
  }

  private double[] workByCell(JoinInput.Shuffled own, JoinInput.Shuffled other, double[] pairs) {
    double[] work = new double[cells.count()];
    for (int level = 0; level < cells.levels(); level++) {
      PartitionRange ofLevel = cells.cellsOf(level);
      for (int cell = ofLevel.start(); cell < ofLevel.end(); cell++) {
        double ownWork = own.work(Slice.whole(PartitionRange.of(cell)));
        // Cells of level 0 are numbered as their bins, and hold nearly all rows in most joins.
        double otherWork = other.work(Slice.whole(cells.binsOf(level, PartitionRange.of(cell))));
        work[cell] = ownWork == 0 ? 0 : ownWork + otherWork + pairs[cell];
      }
    }
    return work;
  }

  /** The side that must be judged, or else the one whose intervals span fewer bins. */
  private Side anchor() {
    if (output.judges(Side.LEFT) != output.judges(Side.RIGHT)) {
      return output.judges(Side.LEFT) ? Side.LEFT : Side.RIGHT;
    }
    return meanSpan(left) <= meanSpan(right) ? Side.LEFT : Side.RIGHT;
  }

  private double meanSpan(List<SampledInterval> sample) {
    return sample.stream()
            .mapToDouble(row -> row.weight() * Math.max(0, bin(row.high()) - bin(row.low())))
            .sum()
        / Math.max(1, SampledInterval.rows(sample));
  }

  /** A row's partners are those that start by its end, less those that end before its start. */
  private double[] pairsByCell(Side anchor, JoinOutput emitted) {
    int ranks = 2 * (left.size() + right.size());
    double[] startedBy = new double[ranks + 2];
    double[] endedBy = new double[ranks + 2];
    for (SampledInterval row : anchor.pick(right, left)) {
      startedBy[row.low() + 1] += row.weight();
      endedBy[Math.min(ranks, Math.max(row.low(), row.high())) + 1] += row.weight();
    }
    for (int i = 1; i < startedBy.length; i++) {
      startedBy[i] += startedBy[i - 1];
      endedBy[i] += endedBy[i - 1];
    }
    double[] pairs = new double[cells.count()];
    for (SampledInterval row : anchor.pick(left, right)) {
      double partners =
          Math.max(0, startedBy[Math.min(ranks, row.high()) + 1] - endedBy[Math.max(0, row.low())]);
      pairs[cells.cellOf(bin(row.low()), bin(row.high()))] +=
          row.weight()
              * (emitted.emitsAllPairs() ? partners : Math.min(partners, TESTS_PER_JUDGED_ROW));
    }
    return pairs;
  }

  private int bin(int rank) {
    int found = Arrays.binarySearch(cuts, rank);
    return found >= 0 ? found + 1 : -found - 1;
  }
}
