package io.evenkeel.spark.condition;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.range.Bounds;
import io.evenkeel.engine.range.BoundsFunction;
import io.evenkeel.spark.columns.BatchProjection;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.interop.Expressions;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.jspecify.annotations.Nullable;

/**
 * Computes the ends of one side's intervals.
 *
 * <p>An end such as {@code t + 60} may overflow on a row for which Spark would never evaluate it.
 * Such a row gets an endless interval. It then meets every row of the other side, and the condition
 * raises the error only where Spark would.
 */
final class BoundsEvaluator implements BoundsFunction {
  /** A run of 0xFF, which is above any text since no UTF-8 has that byte. */
  private static final int HIGHEST_LENGTH = 32;

  private final boolean hasLow;
  private final boolean hasHigh;
  private final List<Attribute> input;

  /** Low and high. A missing end repeats the other. */
  private final List<Expression> ends;

  private final int lowColumn;
  private final int highColumn;

  /** The ends or NULL, and whether one of them failed. */
  private final Batch results;

  private @Nullable BatchProjection projection;

  BoundsEvaluator(Optional<Expression> low, Optional<Expression> high, List<Attribute> input) {
    this.input = input;
    hasLow = low.isPresent();
    hasHigh = high.isPresent();
    ends = List.of(low.or(() -> high).orElseThrow(), high.or(() -> low).orElseThrow());
    lowColumn = Expressions.indexOf(ends.get(0), input);
    highColumn = Expressions.indexOf(ends.get(1), input);
    results = new Batch(PackedSchema.kinds(guardedEnds()));
  }

  @Override
  public Bounds of(Batch rows) {
    if (lowColumn >= 0 && highColumn >= 0) {
      return bounds(rows.column(lowColumn), rows.column(highColumn));
    }
    if (projection == null) {
      projection = BatchProjection.of(guardedEnds(), input, results, 0);
    }
    results.clear();
    results.ensureCapacity(rows.size());
    results.setSize(rows.size());
    projection.project(rows);
    Batch computed = results.mayHaveNulls(new int[] {0, 1}) ? withFailuresEndless() : results;
    return bounds(computed.column(0), computed.column(1));
  }

  private Bounds bounds(Column low, Column high) {
    return new Bounds(hasLow ? low : null, hasHigh ? high : null);
  }

  private List<Expression> guardedEnds() {
    return List.of(
        Expressions.orNull(ends.get(0)),
        Expressions.orNull(ends.get(1)),
        new Or(Expressions.fails(ends.get(0)), Expressions.fails(ends.get(1))));
  }

  private Batch withFailuresEndless() {
    LongColumn failed = (LongColumn) results.column(2);
    Batch endless = endlessInterval();
    Batch repaired = new Batch(PackedSchema.kinds(ends));
    for (int row = 0; row < results.size(); row++) {
      if (failed.get(row) == 0) {
        repaired.append(results, row, 1);
      } else {
        repaired.append(endless);
      }
    }
    return repaired;
  }

  private Batch endlessInterval() {
    Batch endless = new Batch(PackedSchema.kinds(ends));
    endless.ensureCapacity(1);
    endless.setSize(1);
    if (endless.column(0) instanceof BytesColumn low
        && endless.column(1) instanceof BytesColumn high) {
      byte[] highest = new byte[HIGHEST_LENGTH];
      Arrays.fill(highest, (byte) 0xFF);
      low.set(0, highest, 0, 0);
      high.set(0, highest, 0, highest.length);
    } else {
      ((LongColumn) endless.column(0)).set(0, Long.MIN_VALUE);
      ((LongColumn) endless.column(1)).set(0, Long.MAX_VALUE);
    }
    return endless;
  }
}
