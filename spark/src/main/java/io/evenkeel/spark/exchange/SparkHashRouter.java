package io.evenkeel.spark.exchange;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.batch.Router;

/**
 * Sends each row where Spark's exchange would, by Spark's hash in the batch's last column. Rows
 * with a NULL key go to the extra partition instead.
 */
final class SparkHashRouter implements Router {
  private final int[] keys;
  private final int partitions;
  private final int nullKeyPartition;

  SparkHashRouter(int[] keys, int partitions, int nullKeyPartition) {
    this.keys = keys;
    this.partitions = partitions;
    this.nullKeyPartition = nullKeyPartition;
  }

  @Override
  public void route(Batch rows, int[] partitionOfRow) {
    LongColumn hashes = (LongColumn) rows.column(rows.width() - 1);
    for (int row = 0; row < rows.size(); row++) {
      // Math.floorMod would branch on the hash's sign, which no processor can predict.
      int remainder = (int) hashes.get(row) % partitions;
      partitionOfRow[row] = remainder + ((remainder >> 31) & partitions);
    }
    if (rows.mayHaveNulls(keys)) {
      // A key that is only partly NULL may belong elsewhere, and then it stays there.
      for (int row = 0; row < rows.size(); row++) {
        if (partitionOfRow[row] == nullKeyPartition && rows.anyNull(keys, row)) {
          partitionOfRow[row] = partitions;
        }
      }
    }
  }
}
