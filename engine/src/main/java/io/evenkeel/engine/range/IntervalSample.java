package io.evenkeel.engine.range;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * A uniform sample of one task's intervals. Whenever it holds twice its quota, it drops half and
 * halves its rate, so it need not know the number of rows.
 */
public final class IntervalSample {
  /**
   * A finished sample.
   *
   * @param encoded a batch of low and high ends
   * @param weight the rows that each stands for
   */
  @SuppressWarnings("ArrayRecordComponent") // Passed along, and never compared.
  public record Taken(int task, byte[] encoded, int weight) implements Serializable {}

  private static final int MAX_WEIGHT = 1 << 29;

  private final List<ColumnKind> kinds;
  private final int quota;
  private final SplittableRandom random;
  private final Batch picked;
  private final BoundsFunction bounds;
  private Batch ends;
  private int weight = 1;
  private int nextRow;

  /**
   * @param picked an empty batch with the columns of the rows to be sampled
   */
  public IntervalSample(
      ColumnKind kind, Batch picked, BoundsFunction bounds, int quota, long seed) {
    this.picked = picked;
    this.bounds = bounds;
    this.quota = quota;
    kinds = List.of(kind, kind);
    ends = new Batch(kinds);
    random = new SplittableRandom(seed);
  }

  public void add(Batch rows) {
    picked.clear();
    for (; nextRow < rows.size(); nextRow += random.nextInt(1, 2 * weight)) {
      picked.append(rows, nextRow, 1);
    }
    nextRow -= rows.size();
    Bounds intervals = bounds.of(picked);
    // A missing end is left to repeat the other one, and is ignored by whoever reads the sample.
    Column low = intervals.low() == null ? intervals.high() : intervals.low();
    Column high = intervals.high() == null ? low : intervals.high();
    if (low != null && high != null) {
      Batch pickedEnds = Batch.viewOf(picked.size(), low, high);
      for (int row = 0; row < picked.size(); row++) {
        if (!intervals.isNull(row)) {
          ends.appendTruncated(pickedEnds, row, Batch.MAX_SAMPLED_VALUE_BYTES);
        }
      }
    }
    while (ends.size() >= 2 * quota && weight < MAX_WEIGHT) {
      int[] kept = IntStream.range(0, ends.size()).filter(row -> random.nextBoolean()).toArray();
      Batch thinned = new Batch(kinds);
      thinned.appendSelected(ends, kept, 0, kept.length);
      ends = thinned;
      weight *= 2;
    }
  }

  public Taken finish(int task) {
    return new Taken(task, new BatchCodec().encode(ends), weight);
  }
}
