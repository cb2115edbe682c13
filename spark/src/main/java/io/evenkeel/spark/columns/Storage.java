package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.LongColumn;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;

/** How the values of a SQL type are kept in a column. {@link Values} has the conversions. */
public enum Storage {
  BOOLEAN,
  BYTE,
  SHORT,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  /** A decimal of up to 18 digits, as its unscaled value. */
  DECIMAL,
  STRING,
  BINARY,
  /**
   * Any other type, as the bytes of an {@code UnsafeRow} with that one field. So whatever Spark can
   * shuffle, we can.
   */
  BOXED;

  public static Storage of(DataType type) {
    if (type instanceof DecimalType decimal) {
      return decimal.precision() <= Decimal.MAX_LONG_DIGITS() ? DECIMAL : BOXED;
    }
    return switch (CodeGenerator.javaType(type)) {
      case "boolean" -> BOOLEAN;
      case "byte" -> BYTE;
      case "short" -> SHORT;
      case "int" -> INT;
      case "long" -> LONG;
      case "float" -> FLOAT;
      case "double" -> DOUBLE;
      case "UTF8String" -> STRING;
      case "byte[]" -> BINARY;
      default -> BOXED;
    };
  }

  public ColumnKind kind() {
    return this == STRING || this == BINARY || this == BOXED ? ColumnKind.BYTES : ColumnKind.LONG;
  }

  /** The class of the column, for generated code. */
  public String columnClass() {
    return (kind() == ColumnKind.LONG ? LongColumn.class : BytesColumn.class).getName();
  }
}
