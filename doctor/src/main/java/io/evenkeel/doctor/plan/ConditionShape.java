package io.evenkeel.doctor.plan;

import io.evenkeel.core.join.Side;
import java.util.List;

/** What a condition without equal keys offers to narrow its pairs by. */
public sealed interface ConditionShape {
  /** {@code low <= point AND point <= high}, strict or not, with the point alone on its side. */
  record PointInInterval(Side pointSide, Column point, Column low, Column high)
      implements ConditionShape {}

  /** Some other inequality between the sides. */
  record Inequality() implements ConditionShape {}

  /** An OR in which every alternative has an equality between the sides. */
  record Alternatives(List<String> alternatives) implements ConditionShape {}

  /** An equality that also holds when it is NULL, as Spark writes NOT IN. */
  record NotIn() implements ConditionShape {}

  record Opaque() implements ConditionShape {}

  static ConditionShape of(Join join) {
    return new ConditionReader(join).shape();
  }
}
