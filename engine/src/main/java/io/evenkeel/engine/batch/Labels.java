package io.evenkeel.engine.batch;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Adds a last column to a stream's rows, with a number that may count up. */
public final class Labels implements BatchSource {
  private final BatchSource source;
  private final long step;
  private final Batch labels = new Batch(List.of(ColumnKind.LONG));
  private long next;

  public Labels(BatchSource source, long first, long step) {
    this.source = source;
    this.step = step;
    next = first;
  }

  /** The label of a batch's first row. */
  public static long firstOf(Batch labelled) {
    return ((LongColumn) labelled.column(labelled.width() - 1)).get(0);
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = source.next();
    if (batch == null) {
      return null;
    }
    labels.ensureCapacity(batch.size());
    LongColumn column = (LongColumn) labels.column(0);
    for (int row = 0; row < batch.size(); row++, next += step) {
      column.set(row, next);
    }
    return batch.beside(batch.width(), labels);
  }
}
