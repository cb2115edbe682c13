package io.evenkeel.engine.join;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.SelectedRows;
import java.util.Arrays;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Copies one side's rows out of a join's matches, so that another join can take them in. A row is
 * copied once for each {@link Matches}, however many of its pairs it is in.
 */
public final class RowCollector implements BatchSource {
  private final Iterator<Matches> input;
  private final Side side;
  private final Batch out;
  private BatchSource pending = BatchSource.EMPTY;

  public RowCollector(Iterator<Matches> input, Side side, KeyedSchema schema) {
    this.input = input;
    this.side = side;
    out = schema.newBatch();
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = pending.next();
    while (batch == null) {
      // The join may free its table when it advances.
      pending = BatchSource.EMPTY;
      if (!input.hasNext()) {
        return null;
      }
      pending = selectDistinctRows(input.next());
      batch = pending.next();
    }
    return batch;
  }

  private BatchSource selectDistinctRows(Matches matches) {
    int[] rows = Arrays.copyOf(matches.rows(side), matches.size());
    Arrays.sort(rows);
    int distinct = 0;
    for (int row : rows) {
      if (distinct == 0 || rows[distinct - 1] != row) {
        rows[distinct++] = row;
      }
    }
    return new SelectedRows(matches.batch(side), rows, distinct, out);
  }
}
