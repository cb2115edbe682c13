package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.spark.interop.Expressions;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Copies chosen rows of a scan's vectors into a batch, and adds expressions of them. */
public final class VectorReader {
  /** Each copier stops at {@link Batch#TARGET_BYTES}. This bounds the sum of many columns. */
  private static final long MAX_BATCH_BYTES = 4L * Batch.TARGET_BYTES;

  private final Batch batch;
  private final VectorCopier[] copiers;
  private final BatchProjection extras;

  /** Follows the last batch, so that few values are copied only to be truncated. */
  private int maxRows = Batch.TARGET_ROWS;

  /**
   * @param scanned the scan's output, of which {@code columns} are a part
   */
  public VectorReader(List<Attribute> scanned, List<Attribute> columns, List<Expression> extras) {
    batch = new Batch(PackedSchema.kinds(RowPacker.columns(columns, extras)));
    copiers = new VectorCopier[columns.size()];
    for (int i = 0; i < copiers.length; i++) {
      Attribute column = columns.get(i);
      copiers[i] =
          new VectorCopier(
              column.dataType(), Expressions.indexOf(column, scanned), batch.column(i));
    }
    this.extras = BatchProjection.of(extras, columns, batch, columns.size());
  }

  /** As many of {@code rows[from..to)} as fit a batch, which the next call overwrites. */
  public Batch read(ColumnarBatch source, int[] rows, int from, int to) {
    int count = Math.min(maxRows, to - from);
    batch.clear();
    batch.ensureCapacity(count);
    batch.setSize(count);
    long bytes = 0;
    for (int i = 0; i < copiers.length; i++) {
      batch.truncate(copiers[i].copy(source, rows, from, batch.size()));
      bytes += batch.column(i) instanceof BytesColumn values ? values.offset(batch.size()) : 0;
      if (bytes > MAX_BATCH_BYTES) {
        Batch copied = batch.select(IntStream.rangeClosed(0, i).toArray());
        batch.truncate(Math.max(1, copied.countRowsWithin(0, batch.size(), MAX_BATCH_BYTES)));
        bytes = copied.getRangeBytes(0, batch.size());
      }
    }
    batch.truncate(extras.projectWithin(batch, Batch.TARGET_BYTES));
    maxRows = batch.size() < count ? batch.size() : Math.min(Batch.TARGET_ROWS, 2 * maxRows);
    return batch;
  }
}
