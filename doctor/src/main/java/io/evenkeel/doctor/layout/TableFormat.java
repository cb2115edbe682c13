package io.evenkeel.doctor.layout;

/** The kinds of table whose layout can be changed. */
public enum TableFormat {
  PARQUET,
  DELTA,
  ICEBERG
}
