package io.evenkeel.spark.condition;

import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.spark.columns.Storage;
import io.evenkeel.spark.interop.Collations;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.window.Sums;
import java.util.Arrays;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.columnar.BINARY;
import org.apache.spark.sql.execution.columnar.BOOLEAN;
import org.apache.spark.sql.execution.columnar.BYTE;
import org.apache.spark.sql.execution.columnar.DOUBLE;
import org.apache.spark.sql.execution.columnar.FLOAT;
import org.apache.spark.sql.execution.columnar.INT;
import org.apache.spark.sql.execution.columnar.LONG;
import org.apache.spark.sql.execution.columnar.SHORT;
import org.apache.spark.sql.execution.columnar.STRING;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/** Gives values a stored form that the engine orders as SQL orders the values. */
public final class SortKeys {
  /** Holds any unscaled value of 38 digits. */
  private static final int DECIMAL_BYTES = 16;

  private SortKeys() {}

  /** Empty for a type that has none. */
  public static Optional<Expression> of(Expression value) {
    if (!(value.dataType() instanceof AtomicType && Collations.haveKeysFor(value.dataType()))) {
      return Optional.empty();
    }
    return switch (Storage.of(value.dataType())) {
      case BOOLEAN, BYTE, SHORT, INT, LONG, DECIMAL, BINARY -> Optional.of(value);
      case STRING -> Optional.of(Expressions.comparableByBytes(value));
      case FLOAT, DOUBLE ->
          Optional.of(
              Expressions.call(
                  SortKeys.class,
                  "ofDouble",
                  DataTypes.LongType,
                  Expressions.castOrNull(value, DataTypes.DoubleType)));
      case BOXED ->
          value.dataType() instanceof DecimalType type
              ? Optional.of(
                  Expressions.call(
                      SortKeys.class,
                      "ofDecimal",
                      DataTypes.BinaryType,
                      value,
                      new Literal(type.scale(), DataTypes.IntegerType)))
              : Optional.empty();
    };
  }

  /** As in SQL, the two zeros are equal and NaN is above everything. Generated code calls this. */
  public static long ofDouble(double value) {
    long bits = Double.doubleToLongBits(value + 0.0);
    return bits ^ ((bits >> 63) & Long.MAX_VALUE);
  }

  /** Big-endian, with the sign bit flipped. Generated code calls this. */
  public static byte[] ofDecimal(Decimal value, int scale) {
    byte[] digits = Sums.unscaled(value, scale);
    byte[] key = new byte[DECIMAL_BYTES];
    Arrays.fill(key, (byte) (digits[0] >> 7));
    System.arraycopy(digits, 0, key, DECIMAL_BYTES - digits.length, digits.length);
    key[0] = (byte) (key[0] ^ 0x80);
    return key;
  }

  /** The engine's form of an order, by the column that holds its key. */
  public static RowOrder.Key by(SortOrder order, int column) {
    return new RowOrder.Key(
        column, !order.isAscending(), order.nullOrdering() instanceof NullsFirst$);
  }
}
