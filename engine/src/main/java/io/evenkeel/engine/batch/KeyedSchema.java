package io.evenkeel.engine.batch;

import java.io.Serializable;
import java.util.List;

/**
 * The columns of one side of a join, and which of them are its key. Keys are equal when their bits
 * are, and a key with a NULL part equals nothing.
 */
public record KeyedSchema(List<ColumnKind> kinds, List<Integer> keys) implements Serializable {
  public KeyedSchema {
    kinds = List.copyOf(kinds);
    keys = List.copyOf(keys);
  }

  public Batch newBatch() {
    return new Batch(kinds);
  }

  /** The hash by which statistics name a key. */
  public RowHasher keyPrintHasher() {
    return new RowHasher(keyColumns(), 0);
  }

  public int[] keyColumns() {
    return keys.stream().mapToInt(Integer::intValue).toArray();
  }
}
