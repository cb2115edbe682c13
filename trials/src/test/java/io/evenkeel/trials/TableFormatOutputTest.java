package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.TestSpark;
import io.evenkeel.testing.WriteTest;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Delta and Iceberg tables are no larger than stock Spark's, in about as many files. */
class TableFormatOutputTest extends WriteTest {
  /** Small pages and no dictionary, as {@link WriteTest} sets for Spark's own writer. */
  private static final String ICEBERG_PAGES =
      "'write.parquet.page-size-bytes' = 4096, 'write.parquet.dict-size-bytes' = 1";

  private static int tableCount;

  /** A table format, and a command that writes to it. */
  enum Writer {
    DELTA_SAVE,
    DELTA_APPEND_TO_PATH,
    DELTA_CREATE,
    DELTA_INSERT,
    DELTA_MERGE,
    ICEBERG_CREATE,
    ICEBERG_INSERT,
    ICEBERG_MERGE,
    ICEBERG_INSERT_WITHOUT_DISTRIBUTION
  }

  @Override
  protected SparkSession createSession() {
    SparkSession session = TestSpark.newSession(MergeTest.CATALOGS);
    session.conf().set("spark.sql.parquet.compression.codec", "zstd");
    return session;
  }

  @ParameterizedTest
  @CsvSource({"DELTA_SAVE", "DELTA_CREATE", "DELTA_MERGE", "ICEBERG_CREATE", "ICEBERG_MERGE"})
  void aJoinKeepsItsKeyOrder(Writer writer) {
    assertThat(assertSameFiles(() -> writeTable(writer, false)).savings())
        .contains(Reason.ORDER_RESTORED.name());
  }

  /** Iceberg's MERGE reads this hot key in one map task, and the join leaves that block whole. */
  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "ICEBERG_MERGE")
  void theSplitsOfAHotKeyAddOneFileEach(Writer writer) {
    createOrders(SKEWED_KEY);
    assertThat(assertSameFiles(() -> writeTable(writer, true)).reason())
        .isEqualTo(Reason.SKEW_SPLIT.name());
  }

  private Dataset<Row> writeTable(Writer writer, boolean isPartitioned) {
    boolean isDelta = writer.name().startsWith("DELTA");
    String path = TestSpark.newDirectory().resolve("table").toString();
    String table = isDelta ? "delta.`%s`".formatted(path) : "ice.db.output" + tableCount++;
    String distribution =
        writer == Writer.ICEBERG_INSERT_WITHOUT_DISTRIBUTION
            ? ", 'write.distribution-mode' = 'none'"
            : "";
    String create =
        "CREATE TABLE %s USING %s %s AS %s"
            .formatted(
                table,
                isDelta ? "delta" : "iceberg TBLPROPERTIES (" + ICEBERG_PAGES + distribution + ")",
                isPartitioned ? "PARTITIONED BY (day)" : "",
                JOIN);
    switch (writer) {
      case DELTA_SAVE -> {
        String[] columns = isPartitioned ? new String[] {"day"} : new String[0];
        spark.sql(JOIN).write().format("delta").partitionBy(columns).save(path);
      }
      case DELTA_APPEND_TO_PATH -> {
        spark.sql(create + " LIMIT 0");
        spark.sql(JOIN).write().format("delta").mode("append").save(path);
      }
      case DELTA_CREATE, ICEBERG_CREATE -> spark.sql(create);
      case DELTA_INSERT, ICEBERG_INSERT, ICEBERG_INSERT_WITHOUT_DISTRIBUTION -> {
        spark.sql(create + " LIMIT 0");
        spark.sql("INSERT INTO %s %s".formatted(table, JOIN));
      }
      case DELTA_MERGE, ICEBERG_MERGE -> {
        withoutEvenkeel(() -> spark.sql(create));
        spark.sql(
            "MERGE INTO %s t USING customers c ON t.k = c.k WHEN MATCHED THEN UPDATE SET address = reverse(c.address)"
                .formatted(table));
      }
    }
    return spark.table(table);
  }
}
