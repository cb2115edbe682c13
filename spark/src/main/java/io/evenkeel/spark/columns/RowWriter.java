package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Column;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Copies each field of a row into its column. */
final class RowWriter {
  private final Column[] columns;
  private final FieldWriter[] writers;

  RowWriter(List<? extends Expression> fields, IntFunction<Column> columnOfField) {
    columns = new Column[fields.size()];
    writers = new FieldWriter[fields.size()];
    for (int field = 0; field < columns.length; field++) {
      columns[field] = columnOfField.apply(field);
      writers[field] = FieldWriter.of(fields.get(field).dataType(), field, columns[field]);
    }
  }

  void write(InternalRow source, int row) {
    for (int field = 0; field < columns.length; field++) {
      if (source.isNullAt(field)) {
        columns[field].setNull(row);
      } else {
        writers[field].write(source, row);
      }
    }
  }
}
