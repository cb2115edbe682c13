package io.evenkeel.spark.exchange;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.RowHasher;

/** One map task's sum of row hashes for each partition, since that partition's previous record. */
final class PartitionChecksums {
  private final RowHasher hasher;
  private final long[] sums;

  /**
   * @param columnCount the leading columns of each batch that the hash covers
   */
  PartitionChecksums(int columnCount, int partitionCount) {
    hasher = RowHasher.ofWholeRows(columnCount, 0);
    sums = new long[partitionCount];
  }

  void addRows(Batch batch, int[] partitionOfRow) {
    long[] hashes = hasher.hash(batch);
    for (int row = 0; row < batch.size(); row++) {
      sums[partitionOfRow[row]] += hashes[row];
    }
  }

  /** Returns the partition's sum and resets it. */
  long takeSum(int partition) {
    long sum = sums[partition];
    sums[partition] = 0;
    return sum;
  }
}
