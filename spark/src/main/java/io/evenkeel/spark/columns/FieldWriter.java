package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.spark.interop.Expressions;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;

/** Copies one field of a row into a column, where whole-stage code generation is not used. */
interface FieldWriter {
  /** The field must not be NULL. */
  void write(InternalRow source, int row);

  static FieldWriter of(DataType type, int field, Column column) {
    if (column instanceof LongColumn longs) {
      return switch (Storage.of(type)) {
        case BOOLEAN -> (source, row) -> Values.setBoolean(longs, row, source.getBoolean(field));
        case BYTE -> (source, row) -> longs.set(row, source.getByte(field));
        case SHORT -> (source, row) -> longs.set(row, source.getShort(field));
        case INT -> (source, row) -> longs.set(row, source.getInt(field));
        case FLOAT -> (source, row) -> Values.setFloat(longs, row, source.getFloat(field));
        case DOUBLE -> (source, row) -> Values.setDouble(longs, row, source.getDouble(field));
        case DECIMAL -> ofDecimal((DecimalType) type, field, longs);
        default -> (source, row) -> longs.set(row, source.getLong(field));
      };
    }
    BytesColumn bytes = (BytesColumn) column;
    return switch (Storage.of(type)) {
      case STRING -> (source, row) -> Values.setString(bytes, row, source.getUTF8String(field));
      case BINARY -> (source, row) -> Values.setBinary(bytes, row, source.getBinary(field));
      default -> {
        UnsafeProjection box =
            Expressions.projection(List.of(new BoundReference(field, type, true)), List.of());
        yield (source, row) -> Values.setBox(bytes, row, box.apply(source));
      }
    };
  }

  private static FieldWriter ofDecimal(DecimalType type, int field, LongColumn column) {
    int precision = type.precision();
    int scale = type.scale();
    return (source, row) ->
        Values.setDecimal(
            column, row, source.getDecimal(field, precision, scale), precision, scale);
  }
}
