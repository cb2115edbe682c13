package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.LongColumn;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.execution.columnar.BINARY;
import org.apache.spark.sql.execution.columnar.BOOLEAN;
import org.apache.spark.sql.execution.columnar.BYTE;
import org.apache.spark.sql.execution.columnar.DOUBLE;
import org.apache.spark.sql.execution.columnar.FLOAT;
import org.apache.spark.sql.execution.columnar.INT;
import org.apache.spark.sql.execution.columnar.LONG;
import org.apache.spark.sql.execution.columnar.SHORT;
import org.apache.spark.sql.execution.columnar.STRING;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Reads and writes one value of each {@link Storage} that is more than a cast. Generated and
 * interpreted code both call these. Strings and rows that are read point into the column.
 */
public final class Values {
  private Values() {}

  /** Any value that is not NULL, as an object. */
  public static Object get(Column column, int row, Storage storage, DataType type) {
    return switch (storage) {
      case BOOLEAN -> getBoolean((LongColumn) column, row);
      case BYTE -> (byte) ((LongColumn) column).get(row);
      case SHORT -> (short) ((LongColumn) column).get(row);
      case INT -> (int) ((LongColumn) column).get(row);
      case LONG -> ((LongColumn) column).get(row);
      case FLOAT -> getFloat((LongColumn) column, row);
      case DOUBLE -> getDouble((LongColumn) column, row);
      case DECIMAL ->
          getDecimal(
              (LongColumn) column,
              row,
              ((DecimalType) type).precision(),
              ((DecimalType) type).scale());
      case STRING -> getString((BytesColumn) column, row);
      case BINARY -> getBinary((BytesColumn) column, row);
      case BOXED -> getBox((BytesColumn) column, row).get(0, type);
    };
  }

  public static boolean getBoolean(LongColumn column, int row) {
    return column.get(row) != 0;
  }

  public static void setBoolean(LongColumn column, int row, boolean value) {
    column.set(row, value ? 1 : 0);
  }

  public static float getFloat(LongColumn column, int row) {
    return Float.intBitsToFloat((int) column.get(row));
  }

  public static void setFloat(LongColumn column, int row, float value) {
    column.set(row, Float.floatToRawIntBits(value));
  }

  public static double getDouble(LongColumn column, int row) {
    return Double.longBitsToDouble(column.get(row));
  }

  public static void setDouble(LongColumn column, int row, double value) {
    column.set(row, Double.doubleToRawLongBits(value));
  }

  public static Decimal getDecimal(LongColumn column, int row, int precision, int scale) {
    return Decimal.createUnsafe(column.get(row), precision, scale);
  }

  /** As in Spark's row format, a value that does not fit its declared type becomes NULL. */
  public static void setDecimal(
      LongColumn column, int row, Decimal value, int precision, int scale) {
    if (value != null && value.changePrecision(precision, scale)) {
      column.set(row, value.toUnscaledLong());
    } else {
      column.setNull(row);
    }
  }

  public static UTF8String getString(BytesColumn column, int row) {
    return UTF8String.fromBytes(column.data(), column.offset(row), column.length(row));
  }

  public static void setString(BytesColumn column, int row, UTF8String value) {
    setMemory(column, row, value.getBaseObject(), value.getBaseOffset(), value.numBytes());
  }

  public static byte[] getBinary(BytesColumn column, int row) {
    int offset = column.offset(row);
    return Arrays.copyOfRange(column.data(), offset, offset + column.length(row));
  }

  public static void setBinary(BytesColumn column, int row, byte[] value) {
    column.set(row, value, 0, value.length);
  }

  public static UnsafeRow getBox(BytesColumn column, int row) {
    UnsafeRow box = new UnsafeRow(1);
    box.pointTo(
        column.data(), (long) Platform.BYTE_ARRAY_OFFSET + column.offset(row), column.length(row));
    return box;
  }

  public static void setBox(BytesColumn column, int row, UnsafeRow box) {
    if (box.isNullAt(0)) {
      column.setNull(row);
    } else {
      setMemory(column, row, box.getBaseObject(), box.getBaseOffset(), box.getSizeInBytes());
    }
  }

  private static void setMemory(BytesColumn column, int row, Object base, long offset, int length) {
    if (base instanceof byte[] bytes) {
      column.set(row, bytes, (int) (offset - Platform.BYTE_ARRAY_OFFSET), length);
    } else {
      long target = (long) Platform.BYTE_ARRAY_OFFSET + column.allocate(row, length);
      Platform.copyMemory(base, offset, column.data(), target, length);
    }
  }
}
