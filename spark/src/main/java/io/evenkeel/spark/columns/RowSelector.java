package io.evenkeel.spark.columns;

import java.io.Serializable;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Drops rows of a scan's batch, before any column is copied that it does not itself need. */
@FunctionalInterface
public interface RowSelector {
  /** Moves the kept ones of the first {@code count} row numbers to the front, and counts them. */
  int select(ColumnarBatch source, int[] rows, int count);

  /** Makes the selector of each task. */
  interface Factory extends Serializable {
    RowSelector newSelector();
  }

  /** A filter node whose work an {@link EvenkeelVectorPack} above it can do. */
  interface Node {
    /** For batches with the columns of the node's child. */
    Factory selectors();
  }

  static RowSelector notNull(int vectorIndex) {
    return (source, rows, count) -> {
      ColumnVector vector = source.column(vectorIndex);
      if (!vector.hasNull()) {
        return count;
      }
      int kept = 0;
      for (int i = 0; i < count; i++) {
        rows[kept] = rows[i];
        kept += vector.isNullAt(rows[i]) ? 0 : 1;
      }
      return kept;
    };
  }
}
