package io.evenkeel.engine.batch;

/** How a column's values are stored. */
public enum ColumnKind {
  /** Any value of at most 64 bits. */
  LONG,
  /** A run of bytes for each value. */
  BYTES;

  Column newColumn() {
    return this == LONG ? new LongColumn() : new BytesColumn();
  }
}
