package io.evenkeel.core.statistics;

import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.LongsSketch;

/**
 * Merges map summaries on the driver as they arrive. Only the first attempt of a map task counts.
 *
 * <p>It keeps 40 bytes for each partition and at most about 100 for each map task, never a figure
 * for each pair of them.
 */
public final class StatisticsMerger {
  private static final int SKETCH_SLOTS = 4096;
  private static final int MAX_HEAVY_BLOCKS_PER_MAPPER = 8;

  /** A block is heavy if it has this many times the rows of its map task's average block. */
  private static final int HEAVY_FACTOR = 4;

  private final long[] rows;
  private final long[] bytes;
  private final long[] lightRows;
  private final BitSet mappersSeen = new BitSet();
  private final HeavyBlocks heavyBlocks;
  private final LongsSketch keys = new LongsSketch(SKETCH_SLOTS);

  /** A summary is unpacked into these. It is merged on the scheduler's one thread. */
  private final long[] blockRows;

  private final long[] blockBytes;

  public StatisticsMerger(int mappers, int partitions) {
    rows = new long[partitions];
    bytes = new long[partitions];
    lightRows = new long[mappers];
    heavyBlocks = new HeavyBlocks(partitions);
    blockRows = new long[partitions];
    blockBytes = new long[partitions];
  }

  public synchronized void add(MapSummary summary) {
    summary.unpack(blockRows, blockBytes);
    add(summary.mapIndex, blockRows, blockBytes, summary.keyPrints, summary.keyRows);
  }

  synchronized void add(
      int mapper, long[] mapperRows, long[] mapperBytes, long[] keyPrints, long[] keyRows) {
    if (mappersSeen.get(mapper)) {
      return;
    }
    mappersSeen.set(mapper);
    long total = 0;
    for (int partition = 0; partition < rows.length; partition++) {
      rows[partition] += mapperRows[partition];
      bytes[partition] += mapperBytes[partition];
      total += mapperRows[partition];
    }
    lightRows[mapper] = total;
    for (int partition : heaviest(mapperRows, HEAVY_FACTOR * total / rows.length)) {
      lightRows[mapper] -= heavyBlocks.add(mapper, partition, mapperRows[partition]);
    }
    for (int i = 0; i < keyPrints.length; i++) {
      keys.update(keyPrints[i], keyRows[i]);
    }
  }

  /** The figures so far. Later summaries do not change them. */
  public synchronized ExchangeStatistics snapshot() {
    Map<Long, Long> keyRows = new HashMap<>();
    for (LongsSketch.Row key : keys.getFrequentItems(ErrorType.NO_FALSE_POSITIVES)) {
      keyRows.put(key.getItem(), key.getEstimate());
    }
    return new ExchangeStatistics(
        rows.clone(), bytes.clone(), new LightRows(lightRows), heavyBlocks.snapshot(), keyRows);
  }

  /** The few partitions with the most rows above the threshold. Of equal ones, the first. */
  private static int[] heaviest(long[] mapperRows, long threshold) {
    int[] best = new int[MAX_HEAVY_BLOCKS_PER_MAPPER + 1];
    int count = 0;
    for (int partition = 0; partition < mapperRows.length; partition++) {
      if (mapperRows[partition] > threshold) {
        int place = count;
        for (; place > 0 && mapperRows[best[place - 1]] < mapperRows[partition]; place--) {
          best[place] = best[place - 1];
        }
        best[place] = partition;
        count = Math.min(count + 1, MAX_HEAVY_BLOCKS_PER_MAPPER);
      }
    }
    return Arrays.copyOf(best, count);
  }
}
