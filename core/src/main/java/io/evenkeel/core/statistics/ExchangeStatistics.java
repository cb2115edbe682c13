package io.evenkeel.core.statistics;

import java.util.Arrays;
import java.util.List;
import java.util.Map;

/**
 * A finished exchange's rows, bytes and frequent keys.
 *
 * <p>An exchange of n partitions writes n + 1. The last holds the rows whose key is NULL, which
 * need not meet any other row.
 */
public final class ExchangeStatistics {
  private final long[] rows;
  private final long[] bytes;
  private final long totalRows;
  private final long totalBytes;
  private final LightRows lightRows;
  private final HeavyBlocks heavyBlocks;
  private final Map<Long, Long> keyRows;
  private final List<Long> mostFrequentKeys;

  ExchangeStatistics(
      long[] rows,
      long[] bytes,
      LightRows lightRows,
      HeavyBlocks heavyBlocks,
      Map<Long, Long> keyRows) {
    this.rows = rows;
    this.bytes = bytes;
    totalRows = Arrays.stream(rows).sum();
    totalBytes = Arrays.stream(bytes).sum();
    this.lightRows = lightRows;
    this.heavyBlocks = heavyBlocks;
    this.keyRows = Map.copyOf(keyRows);
    mostFrequentKeys = byFallingRows(keyRows);
  }

  /**
   * Describes a table that is stored in partitions as if a shuffle had written it. Each partition's
   * first unit of storage counts as written by the first map task, and so on.
   */
  public static ExchangeStatistics ofStored(List<long[]> rowsOfUnits, long bytesPerRow) {
    long[] rows = new long[rowsOfUnits.size() + 1];
    HeavyBlocks units = new HeavyBlocks(rows.length);
    for (int partition = 0; partition < rowsOfUnits.size(); partition++) {
      for (int unit = 0; unit < rowsOfUnits.get(partition).length; unit++) {
        units.add(unit, partition, rowsOfUnits.get(partition)[unit]);
        rows[partition] += rowsOfUnits.get(partition)[unit];
      }
    }
    long[] bytes = Arrays.stream(rows).map(count -> count * bytesPerRow).toArray();
    int mappers = rowsOfUnits.stream().mapToInt(ofUnits -> ofUnits.length).reduce(1, Math::max);
    return new ExchangeStatistics(rows, bytes, new LightRows(new long[mappers]), units, Map.of());
  }

  public int mappers() {
    return lightRows.mappers();
  }

  /** The partitions that Spark knows of. It is also the index of the one for NULL keys. */
  public int partitions() {
    return rows.length - 1;
  }

  public long rows(int partition) {
    return rows[partition];
  }

  /** A partition's size in memory, so compression hides nothing. */
  public long bytes(int partition) {
    return bytes[partition];
  }

  public long totalRows() {
    return totalRows;
  }

  public long totalBytes() {
    return totalBytes;
  }

  /** Estimated rows of the frequent keys, by {@link KeyPrint}. */
  public Map<Long, Long> keyRows() {
    return keyRows;
  }

  /** The keys of {@link #keyRows}, the most frequent first. */
  public List<Long> mostFrequentKeys() {
    return mostFrequentKeys;
  }

  /** Ties go by print, so that the same statistics give the same plan. */
  public static List<Long> byFallingRows(Map<Long, Long> keyRows) {
    return keyRows.entrySet().stream()
        .sorted(
            Map.Entry.<Long, Long>comparingByValue()
                .reversed()
                .thenComparing(Map.Entry.comparingByKey()))
        .map(Map.Entry::getKey)
        .toList();
  }

  public RowsByMapper rowsByMapper(int... partitions) {
    return new RowsByMapper(
        Arrays.stream(partitions).mapToLong(this::rows).sum(),
        heavyBlocks.of(partitions),
        lightRows);
  }
}
