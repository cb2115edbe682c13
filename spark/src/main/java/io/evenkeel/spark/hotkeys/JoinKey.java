package io.evenkeel.spark.hotkeys;

import io.evenkeel.spark.interop.Collations;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.expressions.TryEval;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * One side's half of a join's equalities. They come from the analyzed condition, so they include
 * the casts that give both halves the same types.
 */
record JoinKey(List<Expression> parts) {
  /** The key of one input. The other input's key has the matching parts in the same order. */
  static JoinKey of(Expression condition, LogicalPlan input, LogicalPlan other) {
    List<Expression> parts = new ArrayList<>();
    for (BinaryComparison equality : equalities(condition).toList()) {
      if (isKeyOf(equality.left(), input) && isKeyOf(equality.right(), other)) {
        parts.add(equality.left());
      } else if (isKeyOf(equality.right(), input) && isKeyOf(equality.left(), other)) {
        parts.add(equality.right());
      }
    }
    return new JoinKey(parts);
  }

  /**
   * A hash that is equal for keys that the join finds equal, also for -0.0 and 0.0 or under a
   * collation. A collision only salts a cold key, and does so on both sides.
   *
   * <p>It is NULL where computing the key fails. The plain join may filter such a row out first,
   * and if it does not, the join condition still raises the error.
   */
  Expression fingerprint() {
    return new TryEval(
        new XxHash64(Scala.seq(parts.stream().map(Expressions::comparableByBytes).toList())));
  }

  /** Whether the column is a part of the key, and so cannot tell one key's rows apart. */
  boolean includes(Attribute column) {
    return parts.stream()
        .map(part -> part instanceof Cast cast ? cast.child() : part)
        .anyMatch(column::semanticEquals);
  }

  private static Stream<BinaryComparison> equalities(Expression condition) {
    return Expressions.conjuncts(condition).stream()
        .filter(part -> part instanceof EqualTo || part instanceof EqualNullSafe)
        .map(BinaryComparison.class::cast);
  }

  /** The fingerprint evaluates a key a second time, which must give what the join sees. */
  private static boolean isKeyOf(Expression value, LogicalPlan input) {
    return !value.references().isEmpty()
        && value.references().subsetOf(input.outputSet())
        && value.deterministic()
        && Collations.haveKeysFor(value.dataType())
        && Plans.parts(value)
            .noneMatch(part ->
                part instanceof UserDefinedExpression || part instanceof SubqueryExpression);
  }
}
