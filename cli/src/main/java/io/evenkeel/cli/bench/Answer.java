package io.evenkeel.cli.bench;

import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** What the benchmark keeps of a query's rows. */
record Answer(long rows, long checksum) {
  /** Runs {@code query} in a form that reads every output column and returns a single row. */
  static Answer of(SparkSession session, String query) {
    Row row =
        session
            .sql("SELECT count(*), sum(CAST(hash(*) AS BIGINT)) FROM (\n" + query + "\n)")
            .collectAsList()
            .get(0);
    return new Answer(row.getLong(0), row.isNullAt(1) ? 0 : row.getLong(1));
  }

  String describe() {
    return rows + " rows with checksum " + checksum;
  }
}
