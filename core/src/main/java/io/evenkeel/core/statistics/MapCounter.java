package io.evenkeel.core.statistics;

import java.util.Arrays;
import java.util.SplittableRandom;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.LongsSketch;

/**
 * Counts one map task's rows and bytes for each partition, and finds its frequent keys from a
 * sample. It sees every one of the first 8,192 rows, and then ever fewer, down to one in 64. A key
 * is found if it has more than about one in 700 of the task's rows.
 */
public final class MapCounter {
  private static final int SKETCH_SLOTS = 2048;
  private static final int MAX_REPORTED_KEYS = 256;
  private static final int ROWS_PER_STRIDE_STEP = 8192;
  private static final int MAX_STRIDE = 64;

  private final int mapIndex;
  private final long[] rows;
  private final long[] bytes;
  private final LongsSketch keys = new LongsSketch(SKETCH_SLOTS);
  private final SplittableRandom gaps;
  private long sampledWeight;

  public MapCounter(int mapIndex, int partitions) {
    this.mapIndex = mapIndex;
    rows = new long[partitions];
    bytes = new long[partitions];
    gaps = new SplittableRandom(mapIndex);
  }

  public void countBatch(int partition, int batchRows, long batchBytes) {
    rows[partition] += batchRows;
    bytes[partition] += batchBytes;
  }

  /** Counts a sampled row's key. */
  public void sample(long keyPrint) {
    keys.update(keyPrint, stride());
  }

  /** How far ahead the next row to sample lies. It varies, so that no period in the data hides. */
  public int nextGap() {
    int gap = gaps.nextInt(1, 2 * stride());
    sampledWeight += gap;
    return gap;
  }

  public MapSummary summarize() {
    LongsSketch.Row[] frequent = keys.getFrequentItems(ErrorType.NO_FALSE_POSITIVES);
    // A key that was sampled once or twice may well be unique.
    long noise = 2L * stride();
    LongsSketch.Row[] reported =
        Arrays.stream(frequent)
            .filter(key -> key.getLowerBound() > noise)
            .limit(MAX_REPORTED_KEYS)
            .toArray(LongsSketch.Row[]::new);
    return new MapSummary(
        mapIndex,
        rows,
        bytes,
        Arrays.stream(reported).mapToLong(LongsSketch.Row::getItem).toArray(),
        Arrays.stream(reported).mapToLong(LongsSketch.Row::getEstimate).toArray());
  }

  private int stride() {
    return (int) Math.min(MAX_STRIDE, 1 + sampledWeight / ROWS_PER_STRIDE_STEP);
  }
}
