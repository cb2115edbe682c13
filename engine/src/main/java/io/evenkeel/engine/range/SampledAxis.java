package io.evenkeel.engine.range;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.SampledInterval;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The sampled ends of both sides' intervals on one axis. The planner sees only their ranks among
 * the distinct values, and so need not know their type or their spacing.
 */
public final class SampledAxis {
  private final ColumnKind kind;
  private final Batch values;
  private final List<Place> left = new ArrayList<>();
  private final List<Place> right = new ArrayList<>();
  private final int[] rankOfValue;
  private final int[] valueOfRank;

  /** Where an interval's ends are among the values. */
  private record Place(int low, int high, int weight) {}

  public SampledAxis(
      ColumnKind kind, List<IntervalSample.Taken> ofLeft, List<IntervalSample.Taken> ofRight) {
    this.kind = kind;
    values = new Batch(List.of(kind));
    ofLeft.forEach(sample -> add(sample, left));
    ofRight.forEach(sample -> add(sample, right));
    Column column = values.column(0);
    rankOfValue = new int[values.size()];
    int[] distinct = new int[values.size()];
    int rank = -1;
    for (int value : Ordering.sortedRows(column, values.size())) {
      if (rank < 0 || !column.valueEquals(value, column, distinct[rank])) {
        distinct[++rank] = value;
      }
      rankOfValue[value] = rank;
    }
    valueOfRank = Arrays.copyOf(distinct, rank + 1);
  }

  public List<SampledInterval> intervals(Side side, boolean hasLow, boolean hasHigh) {
    return side.pick(left, right).stream()
        .map(place ->
            new SampledInterval(
                hasLow ? rankOfValue[place.low()] : SampledInterval.NO_LOW,
                hasHigh ? rankOfValue[place.high()] : SampledInterval.NO_HIGH,
                place.weight()))
        .toList();
  }

  /** The values at some rising ranks, encoded for a {@link CellRouter}. */
  public byte[] valuesAt(int[] ranks) {
    int[] rows = new int[ranks.length];
    for (int i = 0; i < ranks.length; i++) {
      rows[i] = valueOfRank[ranks[i]];
    }
    Batch cuts = new Batch(List.of(kind));
    cuts.appendSelected(values, rows, 0, rows.length);
    return new BatchCodec().encode(cuts);
  }

  /** The reverse of {@link #valuesAt}, also for values from another axis. */
  public int[] ranksOf(byte[] encoded) {
    Batch wanted = new BatchCodec().decode(encoded, List.of(kind));
    return IntStream.range(0, wanted.size())
        .map(
            row -> Ordering.countBelow(values.column(0), valueOfRank, wanted.column(0), row, false))
        .toArray();
  }

  private void add(IntervalSample.Taken sample, List<Place> places) {
    Batch ends = new Batch(List.of(kind, kind));
    new BatchCodec().decode(sample.encoded(), ends);
    for (int row = 0; row < ends.size(); row++) {
      places.add(
          new Place(values.size() + row, values.size() + ends.size() + row, sample.weight()));
    }
    values.append(Batch.viewOf(ends.size(), ends.column(0)));
    values.append(Batch.viewOf(ends.size(), ends.column(1)));
  }
}
