package io.evenkeel.spark.condition;

import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.interop.Plans;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryArithmetic;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.CaseWhen;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Concat;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetDateField;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.Length;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Lower;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.Remainder;
import org.apache.spark.sql.catalyst.expressions.StringPredicate;
import org.apache.spark.sql.catalyst.expressions.StringTrim;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.catalyst.expressions.Upper;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;

/** Tells which expressions can be evaluated on further rows without the risk of a new error. */
public final class Failures {
  /** What is not known to be safe is taken not to be. */
  private static final List<Class<?>> NEVER_FAIL =
      List.of(
          Attribute.class,
          Literal.class,
          Alias.class,
          BinaryComparison.class,
          And.class,
          Or.class,
          Not.class,
          IsNull.class,
          IsNotNull.class,
          In.class,
          InSet.class,
          If.class,
          CaseWhen.class,
          Coalesce.class,
          Substring.class,
          Length.class,
          Upper.class,
          Lower.class,
          StringTrim.class,
          Concat.class,
          StringPredicate.class,
          GetDateField.class,
          Murmur3Hash.class,
          XxHash64.class,
          GetStructField.class,
          CreateNamedStruct.class,
          UnscaledValue.class,
          KnownFloatingPointNormalized.class,
          NormalizeNaNAndZero.class);

  private Failures() {}

  public static boolean arePossibleIn(Expression expression) {
    return !Plans.parts(expression).allMatch(Failures::isSafe);
  }

  private static boolean isSafe(Expression part) {
    if (part instanceof Cast cast) {
      DataType from = cast.child().dataType();
      return from instanceof NumericType && Cast.canUpCast(from, cast.dataType());
    }
    if (part instanceof Remainder || part instanceof Pmod) {
      return part.children().last() instanceof Literal divisor
          && divisor.value() instanceof Number number
          && number.doubleValue() != 0;
    }
    if (part instanceof BinaryArithmetic arithmetic) {
      return !arithmetic.failOnError();
    }
    return Lineage.isAny(part, NEVER_FAIL);
  }
}
