package io.evenkeel.core.plan;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Cuts the axis of a range join into bins. A cut is the rank at which a bin begins. */
public final class RangeCuts {
  /** Finer than the tasks, so that those can be balanced by output and share few cells. */
  private static final int BINS_PER_TASK = 2;

  private static final int MAX_BINS = 16_384;

  /** From this ratio on, copying a bin of the smaller side to split it costs little. */
  private static final double MUCH_LARGER = 4;

  private RangeCuts() {}

  /** None if one side is so small that copying it is cheaper than shuffling the other by cell. */
  public static int[] of(
      List<SampledInterval> left, List<SampledInterval> right, PlannerLimits limits) {
    return quantiles(
        Stream.concat(left.stream(), right.stream()),
        binCount(SampledInterval.rows(left), SampledInterval.rows(right), limits));
  }

  /** Whether {@link #ofSmallSide} will do, so that the other need not be read before the cut. */
  public static boolean needOnly(double smallRows, double otherRows) {
    return otherRows > MUCH_LARGER * smallRows;
  }

  public static int[] ofSmallSide(
      List<SampledInterval> small, double otherRows, PlannerLimits limits) {
    return quantiles(small.stream(), binCount(SampledInterval.rows(small), otherRows, limits));
  }

  private static int binCount(double rows, double otherRows, PlannerLimits limits) {
    double tasks = (rows + otherRows) / Target.ofTotal(rows + otherRows, limits).pieceWork();
    return tasks < 2 || Math.min(rows, otherRows) * tasks <= Math.max(rows, otherRows)
        ? 1
        : (int) Math.min(MAX_BINS, BINS_PER_TASK * tasks);
  }

  /** Cuts where the rows are, so equal values stay together and empty stretches cost nothing. */
  private static int[] quantiles(Stream<SampledInterval> sample, int bins) {
    List<SampledInterval> byPlace =
        sample.sorted(Comparator.comparingInt(RangeCuts::place)).toList();
    double binRows = SampledInterval.rows(byPlace) / bins;
    IntStream.Builder ranks = IntStream.builder();
    double taken = 0;
    int last = byPlace.isEmpty() ? 0 : place(byPlace.get(0));
    for (SampledInterval row : byPlace) {
      if (bins > 1 && taken >= binRows && place(row) > last) {
        ranks.add(place(row));
        taken = 0;
      }
      taken += row.weight();
      last = place(row);
    }
    return ranks.build().toArray();
  }

  private static int place(SampledInterval row) {
    return row.low() == SampledInterval.NO_LOW ? row.high() : row.low();
  }
}
