package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.LongColumn;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Copies one vector of a scan's batches into a column. Whole numbers, and the strings of Spark's
 * own vectors, are copied without an object for each value, and the rest through Spark's row view.
 */
final class VectorCopier {
  private static final int NO_ID = -1;

  private final int vectorIndex;
  private final Column column;
  private final Storage storage;
  private final boolean isDecimal;
  private final FieldWriter writer;

  /** By the low bits of a dictionary's id, a row of the column that may hold its value. */
  private int[] rowOfId = new int[0];

  /** For each row of the column, its id. */
  private int[] idOfRow = new int[0];

  VectorCopier(DataType type, int vectorIndex, Column column) {
    this.vectorIndex = vectorIndex;
    this.column = column;
    writer = FieldWriter.of(type, vectorIndex, column);
    isDecimal = type instanceof DecimalType;
    // Spark's vectors hold a small decimal as its unscaled int or long.
    storage =
        DecimalType.is32BitDecimalType(type)
            ? Storage.INT
            : Storage.of(type) == Storage.DECIMAL ? Storage.LONG : Storage.of(type);
  }

  /**
   * Copies {@code rows[from..from + count)}.
   *
   * @return how many were copied, which is fewer if the values are large
   */
  int copy(ColumnarBatch source, int[] rows, int from, int count) {
    ColumnVector vector = source.column(vectorIndex);
    boolean isSparks = vector instanceof WritableColumnVector;
    if (column instanceof LongColumn longs
        && (storage == Storage.LONG || storage == Storage.INT)
        && (isSparks || !isDecimal)) {
      copyIntegers(vector, longs, rows, from, count);
      return count;
    }
    if (column instanceof BytesColumn bytes && storage != Storage.BOXED) {
      if (vector instanceof WritableColumnVector coded && coded.hasDictionary()) {
        return copyCoded(coded, bytes, rows, from, count);
      }
      if (vector instanceof OnHeapColumnVector plain) {
        return copyBytes(plain, bytes, rows, from, count);
      }
    }
    return copyThroughRows(source, rows, from, count);
  }

  private void copyIntegers(
      ColumnVector vector, LongColumn target, int[] rows, int from, int count) {
    // Spark never asks another source's vector whether it has NULLs, so that may be untested.
    boolean mayHaveNulls = !(vector instanceof WritableColumnVector) || vector.hasNull();
    boolean wide = storage == Storage.LONG;
    for (int i = 0; i < count; i++) {
      int row = rows[from + i];
      if (mayHaveNulls && vector.isNullAt(row)) {
        target.setNull(i);
      } else {
        target.set(i, wide ? vector.getLong(row) : vector.getInt(row));
      }
    }
  }

  private static int copyBytes(
      OnHeapColumnVector vector, BytesColumn target, int[] rows, int from, int count) {
    boolean mayHaveNulls = vector.hasNull();
    byte[] data = vector.arrayData().getByteBuffer(0, 0).array();
    for (int i = 0; i < count; i++) {
      if (target.offset(i) > Batch.TARGET_BYTES) {
        return i;
      }
      int row = rows[from + i];
      if (mayHaveNulls && vector.isNullAt(row)) {
        target.setNull(i);
      } else {
        target.set(i, data, vector.getArrayOffset(row), vector.getArrayLength(row));
      }
    }
    return count;
  }

  /** Decodes each value once. The dictionary may change unseen, so that holds for one call only. */
  private int copyCoded(
      WritableColumnVector vector, BytesColumn target, int[] rows, int from, int count) {
    if (idOfRow.length < count) {
      idOfRow = new int[count];
      rowOfId = new int[2 * Integer.highestOneBit(count)];
    }
    WritableColumnVector ids = vector.getDictionaryIds();
    for (int i = 0; i < count; i++) {
      if (target.offset(i) > Batch.TARGET_BYTES) {
        return i;
      }
      int row = rows[from + i];
      if (vector.isNullAt(row)) {
        idOfRow[i] = NO_ID;
        target.setNull(i);
        continue;
      }
      int id = ids.getDictId(row);
      int slot = id & (rowOfId.length - 1);
      int earlier = rowOfId[slot];
      idOfRow[i] = id;
      if (earlier < i && idOfRow[earlier] == id) {
        target.set(i, target.data(), target.offset(earlier), target.length(earlier));
      } else {
        Values.setBinary(target, i, vector.getBinary(row));
        rowOfId[slot] = i;
      }
    }
    return count;
  }

  private int copyThroughRows(ColumnarBatch source, int[] rows, int from, int count) {
    ColumnVector vector = source.column(vectorIndex);
    for (int i = 0; i < count; i++) {
      if (column instanceof BytesColumn bytes && bytes.offset(i) > Batch.TARGET_BYTES) {
        return i;
      }
      if (vector.isNullAt(rows[from + i])) {
        column.setNull(i);
      } else {
        InternalRow row = source.getRow(rows[from + i]);
        writer.write(row, i);
      }
    }
    return count;
  }
}
