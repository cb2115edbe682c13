package io.evenkeel.engine.batch;

/**
 * Says to which partition of a shuffle each row goes. The answer must depend on the row alone, so
 * that a retried task routes the same way.
 */
@FunctionalInterface
public interface Router {
  void route(Batch rows, int[] partitionOfRow);

  /** Routes by the engine's own hash. Any key with a NULL goes to one partition past the rest. */
  static Router byKey(KeyedSchema schema, int partitions) {
    int[] keys = schema.keyColumns();
    RowHasher hasher = new RowHasher(keys, RowHasher.ROUTING_SEED);
    return (rows, partitionOfRow) -> {
      long[] hashes = hasher.hash(rows);
      boolean mayHaveNulls = rows.mayHaveNulls(keys);
      for (int row = 0; row < rows.size(); row++) {
        partitionOfRow[row] =
            mayHaveNulls && rows.anyNull(keys, row)
                ? partitions
                : RowHasher.bucket(hashes[row], partitions);
      }
    };
  }
}
