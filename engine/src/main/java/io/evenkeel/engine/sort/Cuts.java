package io.evenkeel.engine.sort;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.Router;
import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** The rows at which a sorted whole is cut into pieces. Equal rows always go to the same piece. */
public final class Cuts implements Serializable {
  private static final long serialVersionUID = 1;

  private final RowOrder order;
  private final List<ColumnKind> keyKinds;
  private final byte[] firstRows;

  /**
   * Cuts into pieces of about equal size. Some stay empty if the sample is small or repeats itself.
   *
   * @param sample encoded batches from {@link #sample}
   * @param kinds of all the rows' columns
   */
  public Cuts(List<byte[]> sample, List<ColumnKind> kinds, RowOrder order, int pieces) {
    this.order = order;
    keyKinds = IntStream.of(order.columns()).mapToObj(kinds::get).toList();
    BatchCodec codec = new BatchCodec();
    Batch all = new Batch(keyKinds);
    sample.forEach(encoded -> all.append(codec.decode(encoded, keyKinds)));
    int[] sorted = RowSorter.sort(all, order.ofKeysAlone());
    Batch chosen = new Batch(keyKinds);
    for (long piece = 1; piece < pieces && all.size() > 0; piece++) {
      chosen.append(all, sorted[(int) (piece * all.size() / pieces)], 1);
    }
    firstRows = codec.encode(chosen);
  }

  /**
   * The keys of about one row in {@code stride}. The gaps vary, so that no period in the data
   * hides. Long values are truncated, since any rows are valid cuts.
   */
  public static byte[] sample(
      BatchSource rows, List<ColumnKind> kinds, RowOrder order, long stride, long seed) {
    int[] columns = order.columns();
    Batch taken = new Batch(IntStream.of(columns).mapToObj(kinds::get).toList());
    SplittableRandom gaps = new SplittableRandom(seed);
    long next = gaps.nextLong(stride);
    for (Batch batch = rows.next(); batch != null; batch = rows.next()) {
      Batch keys = batch.select(columns);
      for (; next < keys.size(); next += gaps.nextLong(1, 2 * stride)) {
        taken.appendTruncated(keys, (int) next, Batch.MAX_SAMPLED_VALUE_BYTES);
      }
      next -= keys.size();
    }
    return new BatchCodec().encode(taken);
  }

  /** Whether there is no cut, so that all rows go to the first piece. */
  public boolean isEmpty() {
    return BatchCodec.rowCount(firstRows) == 0;
  }

  /** Sends the rows of piece i to partition {@code firstPartition + i}. */
  public Router newRouter(int firstPartition) {
    Batch firsts = new BatchCodec().decode(firstRows, keyKinds);
    RowOrder keyOrder = order.ofKeysAlone();
    int[] columns = order.columns();
    return (rows, partitionOfRow) -> {
      Batch keys = rows.select(columns);
      for (int row = 0; row < keys.size(); row++) {
        int low = 0;
        int high = firsts.size();
        while (low < high) {
          int middle = (low + high) >>> 1;
          if (keyOrder.compare(0, firsts, middle, keys, row) <= 0) {
            low = middle + 1;
          } else {
            high = middle;
          }
        }
        partitionOfRow[row] = firstPartition + low;
      }
    };
  }
}
