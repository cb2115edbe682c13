package io.evenkeel.engine.range;

import io.evenkeel.core.plan.RangeCells;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.Router;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Routes each row to the one cell that holds its interval, or past the cells if it has none. */
public final class CellRouter implements Router {
  private final BoundsFunction bounds;
  private final RangeCells cells;
  private final Scale scale;
  private final int lastBin;
  private final SortedSearch cuts;

  private long[] keys = new long[0];
  private int[] lengths = new int[0];
  private int[] highBins = new int[0];

  /**
   * @param encodedCuts the first value of each bin but the first, from {@link SampledAxis}
   */
  public CellRouter(ColumnKind kind, byte[] encodedCuts, BoundsFunction bounds) {
    this.bounds = bounds;
    Batch values = new Batch(List.of(kind));
    new BatchCodec().decode(encodedCuts, values);
    cells = new RangeCells(values.size() + 1);
    scale = new Scale(values.column(0), values.size());
    lastBin = values.size();
    cuts = new SortedSearch(IntStream.range(0, lastBin).mapToLong(scale::ofIndexed).toArray());
  }

  @Override
  public void route(Batch rows, int[] partitionOfRow) {
    int count = rows.size();
    if (keys.length < count) {
      keys = new long[count];
      lengths = new int[count];
      highBins = new int[count];
    }
    Bounds intervals = bounds.of(rows);
    findBins(intervals.low(), 0, partitionOfRow, count);
    // The cell of a point is its bin.
    if (!intervals.arePoints()) {
      findBins(intervals.high(), lastBin, highBins, count);
      for (int row = 0; row < count; row++) {
        partitionOfRow[row] = cells.cellOf(partitionOfRow[row], highBins[row]);
      }
    }
    if (intervals.mayHaveNulls()) {
      for (int row = 0; row < count; row++) {
        partitionOfRow[row] = intervals.isNull(row) ? cells.count() : partitionOfRow[row];
      }
    }
  }

  private void findBins(@Nullable Column values, int binIfMissing, int[] bins, int count) {
    if (values == null) {
      Arrays.fill(bins, 0, count, binIfMissing);
      return;
    }
    for (int row = 0; row < count; row++) {
      keys[row] = scale.atMost(values, row);
    }
    cuts.searchWhole(keys, bins, lengths, count);
  }
}
