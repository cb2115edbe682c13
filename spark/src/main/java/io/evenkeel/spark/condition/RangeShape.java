package io.evenkeel.spark.condition;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.range.BoundsFunction;
import io.evenkeel.spark.columns.Storage;
import io.evenkeel.spark.interop.Expressions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.jspecify.annotations.Nullable;

/**
 * Up to two of a condition's inequalities, read as an overlap of intervals. A point in an interval,
 * a band and a lone inequality are all special cases. Strictness is left to the condition.
 *
 * @param fromLeft the left side's low end is at most the right side's high end
 * @param fromRight the reverse
 */
public record RangeShape(
    @Nullable Inequality fromLeft, @Nullable Inequality fromRight, ColumnKind kind)
    implements Serializable {

  /** {@code low <= high}, each in its {@link SortKeys} form. */
  record Inequality(Expression low, Expression high) implements Serializable {
    ColumnKind kind() {
      return Storage.of(low.dataType()).kind();
    }

    /** How much the two look like the ends of one pair of intervals. */
    int affinity(Inequality opposite) {
      return (low.dataType().equals(opposite.high.dataType()) ? 1 : 0)
          + (low.references().intersect(opposite.high.references()).isEmpty() ? 0 : 2)
          + (high.references().intersect(opposite.low.references()).isEmpty() ? 0 : 2);
    }
  }

  public static Optional<RangeShape> of(
      Expression condition, List<Attribute> left, List<Attribute> right) {
    List<Inequality> fromLeft = inequalities(condition, left, right);
    List<Inequality> fromRight = inequalities(condition, right, left);
    RangeShape best = null;
    int bestAffinity = -1;
    for (Inequality one : fromLeft) {
      for (Inequality other : fromRight) {
        if (one.kind() == other.kind() && one.affinity(other) > bestAffinity) {
          best = new RangeShape(one, other, one.kind());
          bestAffinity = one.affinity(other);
        }
      }
    }
    return Optional.ofNullable(best)
        .or(() -> fromLeft.stream().findFirst().map(one -> new RangeShape(one, null, one.kind())))
        .or(() -> fromRight.stream().findFirst().map(one -> new RangeShape(null, one, one.kind())));
  }

  public boolean isTwoSided() {
    return fromLeft != null && fromRight != null;
  }

  public Optional<Expression> low(Side side) {
    return Optional.ofNullable(side == Side.LEFT ? fromLeft : fromRight).map(Inequality::low);
  }

  public Optional<Expression> high(Side side) {
    return Optional.ofNullable(side == Side.LEFT ? fromRight : fromLeft).map(Inequality::high);
  }

  /** For one task. */
  public BoundsFunction newBounds(Side side, List<Attribute> columns) {
    return new BoundsEvaluator(low(side), high(side), columns);
  }

  private static List<Inequality> inequalities(
      Expression condition, List<Attribute> lowSide, List<Attribute> highSide) {
    List<Inequality> found = new ArrayList<>();
    for (Expression conjunct : Expressions.conjuncts(condition)) {
      boolean rising = conjunct instanceof LessThan || conjunct instanceof LessThanOrEqual;
      boolean falling = conjunct instanceof GreaterThan || conjunct instanceof GreaterThanOrEqual;
      if (conjunct instanceof BinaryComparison comparison && (rising || falling)) {
        Expression low = rising ? comparison.left() : comparison.right();
        Expression high = rising ? comparison.right() : comparison.left();
        if (Expressions.readsOnly(low, lowSide)
            && Expressions.readsOnly(high, highSide)
            && low.dataType().sameType(high.dataType())) {
          SortKeys.of(low)
              .ifPresent(
                  lowKey -> found.add(new Inequality(lowKey, SortKeys.of(high).orElseThrow())));
        }
      }
    }
    return found;
  }
}
