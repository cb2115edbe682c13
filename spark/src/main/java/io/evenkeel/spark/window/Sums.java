package io.evenkeel.spark.window;

import io.evenkeel.engine.window.Frame;
import io.evenkeel.engine.window.Measure.Total.Kind;
import io.evenkeel.spark.columns.Storage;
import io.evenkeel.spark.interop.Expressions;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;

/**
 * A window's {@code sum} or {@code avg}. The engine fills the function's buffer, and Spark's own
 * expression turns that into the result, with its rounding and its errors.
 */
public final class Sums {
  private Sums() {}

  static Expression translate(DeclarativeAggregate function, Frame frame, WindowBuilder window) {
    Expression value = function.children().head();
    Attribute sum = function.aggBufferAttributes().head();
    Expression count = window.count(value, frame);
    Expression isEmpty = new EqualTo(count, Expressions.bigint(0));
    Expression total =
        new If(
            isEmpty,
            function.initialValues().head(),
            total(function, sum.dataType(), frame, window));
    return Expressions.substitute(
        function.evaluateExpression(),
        field ->
            field.exprId().equals(sum.exprId())
                ? total
                : field.dataType() instanceof BooleanType ? isEmpty : count);
  }

  private static Expression total(
      DeclarativeAggregate function, DataType type, Frame frame, WindowBuilder window) {
    Expression value = function.children().head();
    if (type instanceof DoubleType) {
      return window.total(Kind.FLOAT_SUM, Expressions.cast(value, type), frame, type);
    }
    if (type instanceof DecimalType decimal) {
      Expression scale = Expressions.integer(decimal.scale());
      Expression unscaled =
          Storage.of(value.dataType()) == Storage.DECIMAL
              ? value
              : Expressions.call(Sums.class, "unscaled", DataTypes.BinaryType, value, scale);
      return Expressions.call(
          Sums.class,
          "decimal",
          type,
          window.total(Kind.EXACT_SUM, unscaled, frame, DataTypes.BinaryType),
          scale);
    }
    boolean isInt = Storage.of(type) == Storage.INT;
    Literal largest =
        new Literal(isInt ? (Object) Integer.MAX_VALUE : (Object) Long.MAX_VALUE, type);
    Expression overflow =
        Expressions.substitute(function.mergeExpressions().head(), field -> largest);
    // The error is raised only where a row is used, since the engine works ahead of a LIMIT.
    return (Boolean) Expressions.fails(overflow).eval(null)
        ? Expressions.coalesce(
            window.total(isInt ? Kind.INT_SUM : Kind.LONG_SUM, value, frame, type), overflow)
        : window.total(Kind.WRAPPING_SUM, value, frame, type);
  }

  /** Generated code calls this. */
  public static byte[] unscaled(Decimal value, int scale) {
    return value.toJavaBigDecimal().movePointRight(scale).toBigInteger().toByteArray();
  }

  /** It may have more digits than its type. Generated code calls this. */
  public static Decimal decimal(byte[] unscaled, int scale) {
    return unscaled.length == Long.BYTES
        ? Decimal.apply(ByteBuffer.wrap(unscaled).getLong(), DecimalType.MAX_PRECISION(), scale)
        : Decimal.apply(new BigDecimal(new BigInteger(unscaled), scale));
  }
}
