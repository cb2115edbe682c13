package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.LongColumn;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Shows a row of one batch, followed by a row of another, to Spark's projections and predicates. A
 * negative row number reads as all NULL.
 */
public final class BatchRow extends GenericInternalRow {
  private static final long serialVersionUID = 1;

  private final DataType[] types;
  private final Storage[] storages;
  private final int leftWidth;
  private final transient Column[] columns;
  private int leftRow;
  private int rightRow;

  public BatchRow(List<Attribute> left, List<Attribute> right) {
    types =
        Stream.concat(left.stream(), right.stream())
            .map(Attribute::dataType)
            .toArray(DataType[]::new);
    storages = Stream.of(types).map(Storage::of).toArray(Storage[]::new);
    leftWidth = left.size();
    columns = new Column[types.length];
  }

  public void bind(Batch left, Batch right) {
    for (int field = 0; field < columns.length; field++) {
      columns[field] = field < leftWidth ? left.column(field) : right.column(field - leftWidth);
    }
  }

  public BatchRow at(int newLeftRow, int newRightRow) {
    leftRow = newLeftRow;
    rightRow = newRightRow;
    return this;
  }

  @Override
  public int numFields() {
    return columns.length;
  }

  @Override
  public boolean isNullAt(int field) {
    int row = row(field);
    return row < 0 || columns[field].isNull(row);
  }

  @Override
  public boolean getBoolean(int field) {
    return Values.getBoolean(longs(field), row(field));
  }

  @Override
  public byte getByte(int field) {
    return (byte) getLong(field);
  }

  @Override
  public short getShort(int field) {
    return (short) getLong(field);
  }

  @Override
  public int getInt(int field) {
    return (int) getLong(field);
  }

  @Override
  public long getLong(int field) {
    return longs(field).get(row(field));
  }

  @Override
  public float getFloat(int field) {
    return Values.getFloat(longs(field), row(field));
  }

  @Override
  public double getDouble(int field) {
    return Values.getDouble(longs(field), row(field));
  }

  @Override
  public UTF8String getUTF8String(int field) {
    return Values.getString(bytes(field), row(field));
  }

  /** Every getter that is not overridden comes here. */
  @Override
  public @Nullable Object genericGet(int field) {
    return isNullAt(field)
        ? null
        : Values.get(columns[field], row(field), storages[field], types[field]);
  }

  private int row(int field) {
    return field < leftWidth ? leftRow : rightRow;
  }

  private LongColumn longs(int field) {
    return (LongColumn) columns[field];
  }

  private BytesColumn bytes(int field) {
    return (BytesColumn) columns[field];
  }
}
