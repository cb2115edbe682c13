package io.evenkeel.spark.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.JoinType;

/**
 * A join's output columns: those of the left side, then of the right, then an existence join's
 * flag.
 */
record JoinColumns(List<Attribute> left, List<Attribute> right, List<Attribute> flag)
    implements Serializable {

  static JoinColumns of(JoinType type, List<Attribute> left, List<Attribute> right) {
    JoinOutput output = JoinTypes.outputOf(type).orElseThrow();
    return new JoinColumns(
        output.emitsUnmatched(Side.RIGHT) ? nullable(left) : left,
        !output.emitsAllPairs()
            ? List.of()
            : output.emitsUnmatched(Side.LEFT) ? nullable(right) : right,
        type instanceof ExistenceJoin existence ? List.of(existence.exists()) : List.of());
  }

  List<Attribute> of(Side side) {
    return side.pick(left, right);
  }

  List<Attribute> all() {
    List<Attribute> all = new ArrayList<>(left);
    all.addAll(right);
    all.addAll(flag);
    return all;
  }

  private static List<Attribute> nullable(List<Attribute> attributes) {
    return attributes.stream().map(attribute -> attribute.withNullability(true)).toList();
  }
}
