package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** One task of an {@link EvenkeelVectorPack}. */
final class VectorPacker {
  /** What to take from each of the scan's batches. */
  record Recipe(
      List<Attribute> scanned,
      List<RowSelector.Factory> filters,
      List<Attribute> output,
      List<Expression> extras,
      SQLMetric outputRows)
      implements Serializable {}

  private final Iterator<ColumnarBatch> input;
  private final List<RowSelector> filters;
  private final VectorReader reader;
  private final SQLMetric outputRows;

  private @Nullable ColumnarBatch current;
  private int[] rows = new int[0];
  private int selected;
  private int taken;

  VectorPacker(Recipe recipe, Iterator<ColumnarBatch> input) {
    this.input = input;
    filters = recipe.filters().stream().map(RowSelector.Factory::newSelector).toList();
    reader = new VectorReader(recipe.scanned(), recipe.output(), recipe.extras());
    outputRows = recipe.outputRows();
  }

  @Nullable InternalRow next() {
    while (current == null || taken == selected) {
      if (current != null) {
        current.closeIfFreeable();
      }
      current = input.hasNext() ? input.next() : null;
      if (current == null) {
        return null;
      }
      select(current);
    }
    Batch batch = reader.read(current, rows, taken, selected);
    taken += batch.size();
    outputRows.add(batch.size());
    return Packer.carrierOf(batch);
  }

  private void select(ColumnarBatch source) {
    selected = source.numRows();
    taken = 0;
    if (rows.length < selected) {
      rows = new int[selected];
    }
    for (int row = 0; row < selected; row++) {
      rows[row] = row;
    }
    for (RowSelector filter : filters) {
      selected = filter.select(source, rows, selected);
    }
  }
}
