package io.evenkeel.engine.batch;

import org.jspecify.annotations.Nullable;

/**
 * Some rows of a large batch, copied in batches of at most {@link Batch#TARGET_BYTES}. A row that
 * is larger forms a batch alone.
 */
public final class SelectedRows implements BatchSource {
  private final Batch source;
  private final int[] rows;
  private final int rowCount;
  private final Batch out;
  private int position;

  /**
   * @param rows holds the row indexes in its first {@code rowCount} elements
   * @param out is overwritten with each batch
   */
  public SelectedRows(Batch source, int[] rows, int rowCount, Batch out) {
    this.source = source;
    this.rows = rows;
    this.rowCount = rowCount;
    this.out = out;
  }

  @Override
  public @Nullable Batch next() {
    if (position == rowCount) {
      return null;
    }
    int maxRows = Math.min(Batch.TARGET_ROWS, rowCount - position);
    int count =
        Math.max(1, source.countSelectedWithin(rows, position, maxRows, Batch.TARGET_BYTES));
    out.clear();
    out.appendSelected(source, rows, position, count);
    position += count;
    return out;
  }
}
