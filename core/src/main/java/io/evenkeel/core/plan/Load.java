package io.evenkeel.core.plan;

import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.core.statistics.KeyPrint;
import java.util.Arrays;
import java.util.Map;

/**
 * The estimated size of one side of a join. Work is counted in narrow rows: reading or producing
 * one costs 1, and a wider row costs in proportion to its bytes.
 */
final class Load {
  static final int NARROW_ROW_BYTES = 64;

  final double[] rows;
  final double[] work;

  /** Rows of the keys known to matter, by key print. */
  final Map<Long, Long> keyRows;

  Load(double[] rows, double[] work, Map<Long, Long> keyRows) {
    this.rows = rows;
    this.work = work;
    this.keyRows = keyRows;
  }

  static Load of(ExchangeStatistics statistics, Map<Long, Long> keyRows) {
    double[] rows = new double[statistics.partitions()];
    double[] work = new double[rows.length];
    Arrays.setAll(rows, partition -> (double) statistics.rows(partition));
    Arrays.setAll(work, partition -> work(statistics, partition));
    return new Load(rows, work, keyRows);
  }

  static Load even(double totalRows, int partitions) {
    double[] rows = new double[partitions];
    Arrays.fill(rows, totalRows / partitions);
    return new Load(rows, rows, Map.of());
  }

  static double work(ExchangeStatistics statistics, int partition) {
    return Math.max(
        (double) statistics.rows(partition),
        (double) statistics.bytes(partition) / NARROW_ROW_BYTES);
  }

  /** What an aggregate on the key leaves of this at most: one row for each frequent key. */
  Load withoutFrequentKeys() {
    double[] remaining = rows.clone();
    keyRows.forEach((key, count) -> {
      int partition = KeyPrint.partition(key);
      remaining[partition] = Math.max(1, remaining[partition] - (double) count);
    });
    return new Load(remaining, remaining, Map.of());
  }

  /** At least one: a key that is not known to be frequent is taken to be unique. */
  double rowsOf(long keyPrint) {
    return (double) Math.max(1, keyRows.getOrDefault(keyPrint, 1L));
  }
}
