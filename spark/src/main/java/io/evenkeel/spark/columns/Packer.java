package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;

/** Collects rows into batches. Generated code sets the columns and then calls {@link #endRow}. */
public final class Packer {
  private final List<ColumnKind> kinds;
  private final Batch filling;
  private final BytesColumn[] bytesColumns;
  private final int capacity;
  private Batch sealed;
  private int row;

  public Packer(List<ColumnKind> kinds) {
    this.kinds = kinds;
    capacity =
        Math.max(
            1,
            Math.min(
                Batch.TARGET_ROWS, Batch.TARGET_BYTES / Long.BYTES / Math.max(1, kinds.size())));
    filling = new Batch(kinds);
    filling.ensureCapacity(capacity);
    sealed = new Batch(kinds);
    bytesColumns =
        IntStream.range(0, kinds.size())
            .mapToObj(filling::column)
            .filter(BytesColumn.class::isInstance)
            .toArray(BytesColumn[]::new);
  }

  /** The same object for the packer's life. */
  public Column column(int index) {
    return filling.column(index);
  }

  /** The row to set next. It is also the number of rows not yet sealed. */
  public int row() {
    return row;
  }

  /** Returns whether the batch is full, and must be sealed before the next row. */
  public boolean endRow() {
    row++;
    long bytes = 0;
    for (BytesColumn column : bytesColumns) {
      bytes += column.offset(row);
    }
    return row == capacity || bytes >= Batch.TARGET_BYTES;
  }

  /**
   * Hands over the rows so far, inside a row because that is all a Spark operator can emit.
   *
   * @param lastInUse whether the batch sealed before has yet to be read; if not, it is reused
   */
  public InternalRow seal(boolean lastInUse) {
    if (lastInUse) {
      sealed = new Batch(kinds);
    }
    filling.setSize(row);
    filling.swap(sealed);
    filling.clear();
    filling.ensureCapacity(capacity);
    row = 0;
    return carrierOf(sealed);
  }

  static InternalRow carrierOf(Batch batch) {
    return new GenericInternalRow(new Object[] {batch});
  }

  /** The batch inside a row from {@link #seal}. */
  public static Batch unseal(InternalRow carrier) {
    return (Batch) ((GenericInternalRow) carrier).values()[0];
  }
}
