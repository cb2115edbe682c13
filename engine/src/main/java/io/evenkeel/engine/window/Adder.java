package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.LongColumn;
import java.math.BigInteger;

/** Counts or sums. One whose frame is cumulative also takes in what an outline has left out. */
abstract class Adder extends Accumulator {
  private final Stretch stretch;

  /** Its place among a gap's totals, or -1. */
  private final int place;

  Adder(Stretch stretch, int place) {
    this.stretch = stretch;
    this.place = place;
  }

  static Adder of(Measure.Total total, WindowSpec spec, Stretch stretch) {
    int place = spec.cumulativeTotals().indexOf(total);
    Column values = stretch.rows().column(total.column());
    return switch (total.kind()) {
      case COUNT -> new Counter(stretch, place, values);
      case FLOAT_SUM -> new FloatAdder(stretch, place, (LongColumn) values);
      case WRAPPING_SUM, LONG_SUM, INT_SUM, EXACT_SUM ->
          values instanceof LongColumn longs
              ? new LongAdder(stretch, place, longs, total.kind())
              : new WideAdder(stretch, place, (BytesColumn) values);
    };
  }

  /** What a gap needs to stand for the rows since {@link #startGap}. */
  abstract BigInteger save();

  abstract void addSaved(BigInteger saved);

  void startGap() {
    reset();
  }

  @Override
  final void add(int from, int to) {
    if (place < 0 || (from >= stretch.ownStart() && to <= stretch.ownEnd())) {
      addRows(from, to);
      return;
    }
    for (int row = from, next; row < to; row = next) {
      next =
          row >= stretch.ownStart() && row < stretch.ownEnd()
              ? Math.min(to, stretch.ownEnd())
              : row + 1;
      addGapBefore(row);
      addRows(row, next);
    }
  }

  final void addGapBefore(int row) {
    Gap gap = stretch.gapBefore(row);
    if (gap != null) {
      addSaved(gap.totals().get(place));
    }
  }

  private static final class Counter extends Adder {
    private final Column values;
    private long count;

    Counter(Stretch stretch, int place, Column values) {
      super(stretch, place);
      this.values = values;
    }

    @Override
    void reset() {
      count = 0;
    }

    @Override
    void addRows(int from, int to) {
      for (int row = from; row < to; row++) {
        count += values.isNull(row) ? 0 : 1;
      }
    }

    @Override
    BigInteger save() {
      return BigInteger.valueOf(count);
    }

    @Override
    void addSaved(BigInteger saved) {
      count += saved.longValue();
    }

    @Override
    void write(Result result, int row) {
      result.longs().set(row, count);
    }
  }

  /** The sum is {@code low} plus {@code wraps} times two to the 64th. */
  private static final class LongAdder extends Adder {
    private final LongColumn values;
    private final Measure.Total.Kind kind;
    private long low;
    private long wraps;
    private boolean overflowed;

    LongAdder(Stretch stretch, int place, LongColumn values, Measure.Total.Kind kind) {
      super(stretch, place);
      this.values = values;
      this.kind = kind;
    }

    @Override
    void reset() {
      low = 0;
      wraps = 0;
      overflowed = false;
    }

    @Override
    void addRows(int from, int to) {
      for (int row = from; row < to; row++) {
        long value = values.get(row);
        long sum = low + value;
        if (((low ^ sum) & (value ^ sum)) < 0) {
          wraps += Long.signum(value);
        }
        low = sum;
        noteOverflow();
      }
    }

    @Override
    BigInteger save() {
      return BigInteger.valueOf(wraps).shiftLeft(Long.SIZE).add(BigInteger.valueOf(low));
    }

    @Override
    void addSaved(BigInteger saved) {
      BigInteger sum = save().add(saved);
      low = sum.longValue();
      wraps = sum.subtract(BigInteger.valueOf(low)).shiftRight(Long.SIZE).longValue();
      noteOverflow();
    }

    @Override
    void write(Result result, int row) {
      if (kind == Measure.Total.Kind.EXACT_SUM) {
        if (wraps == 0) {
          result.setExact(row, low);
        } else {
          result.setBytes(row, save().toByteArray());
        }
      } else if (overflowed && kind != Measure.Total.Kind.WRAPPING_SUM) {
        result.setNull(row);
      } else {
        result.longs().set(row, low);
      }
    }

    private void noteOverflow() {
      overflowed |= wraps != 0 || (kind == Measure.Total.Kind.INT_SUM && low != (int) low);
    }
  }

  private static final class WideAdder extends Adder {
    private final BytesColumn values;
    private BigInteger sum = BigInteger.ZERO;

    WideAdder(Stretch stretch, int place, BytesColumn values) {
      super(stretch, place);
      this.values = values;
    }

    @Override
    void reset() {
      sum = BigInteger.ZERO;
    }

    @Override
    void addRows(int from, int to) {
      for (int row = from; row < to; row++) {
        if (!values.isNull(row)) {
          addSaved(new BigInteger(values.data(), values.offset(row), values.length(row)));
        }
      }
    }

    @Override
    BigInteger save() {
      return sum;
    }

    @Override
    void addSaved(BigInteger saved) {
      sum = sum.add(saved);
    }

    @Override
    void write(Result result, int row) {
      result.setBytes(row, sum.toByteArray());
    }
  }

  /** A gap holds the bits of the whole sum so far, since partial sums would round differently. */
  private static final class FloatAdder extends Adder {
    private final LongColumn values;
    private double sum;

    FloatAdder(Stretch stretch, int place, LongColumn values) {
      super(stretch, place);
      this.values = values;
    }

    @Override
    void reset() {
      sum = 0;
    }

    @Override
    void startGap() {}

    @Override
    void addRows(int from, int to) {
      for (int row = from; row < to; row++) {
        sum += Double.longBitsToDouble(values.get(row));
      }
    }

    @Override
    BigInteger save() {
      return BigInteger.valueOf(Double.doubleToRawLongBits(sum));
    }

    @Override
    void addSaved(BigInteger saved) {
      sum = Double.longBitsToDouble(saved.longValue());
    }

    @Override
    void write(Result result, int row) {
      result.longs().set(row, Double.doubleToRawLongBits(sum));
    }
  }
}
