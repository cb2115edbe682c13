package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.spark.filter.EvenkeelSkip;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.TimeZone;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scan pruning keeps every matching row, whatever the keys and the files' own types. */
@Tag("slow")
class ScanPruningTypesTest extends SqlTest {
  private static final int ROW_COUNT = 8000;
  private static final int FILE_COUNT = 4;
  private static final String JOIN =
      "SELECT /*+ BROADCAST(keys) */ v FROM facts LEFT SEMI JOIN keys ON facts.k = keys.k";

  private String path;

  @BeforeEach
  void configureSession() {
    path = TestSpark.newDirectory().resolve("facts").toString();
    set("spark.evenkeel.testing.minPieceRows", 10);
    set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    // By default Spark 3 refuses to write ancient dates.
    set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
  }

  /** Each key is a function of {@code id}. The tested keys belong to the first file. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          true  | int(-2147483648 + id)
          true  | int(2147483647 - id)
          true  | -9223372036854775808L + id
          true  | 9223372036854775807L - id
          true  | date_from_unix_date(int(2147483647 - id))
          true  | date_from_unix_date(int(-2147483648 + id * 500000))
          true  | date_add(date'1582-10-05', int(id))
          true  | timestamp_micros(9223372036854775807L - id)
          true  | timestamp_micros(IF(id < 2000, -9223372036854775808L + id, id))
          false | timestamp'1582-10-04 12:00:00' + make_dt_interval(0, int(id))
          true  | timestamp'2024-10-27 00:00:00Z' + make_dt_interval(0, 0, 0, id)
          false | timestamp_ntz'2024-03-10 02:00:00' + make_dt_interval(0, 0, 0, id)
          true  | CAST(id / 1e9 AS DECIMAL(18, 9))
          false | CAST('99999999999999999999999999999999999999' AS DECIMAL(38, 0)) - CAST(id AS DECIMAL(4, 0))
          true  | concat(10000 + id, string(unhex('FC')), 'ller')
          false | concat(string(unhex('FF')), 10000 + id)
          false | concat(string(unhex('F48FBFBFC0')), 10000 + id)
          true  | concat(10000 + id, string(unhex('ED9FBFEDA080')))
          true  | concat(10000 + id, string(unhex('F09F9880EFBFBD00')))
          true  | IF(id = 0, '', string(10000 + id))
          """)
  void keepsExtremeAndMalformedKeys(boolean expectsPruning, String key) {
    writeFacts(key, "parquet");
    spark.read().parquet(path).createOrReplaceTempView("facts");
    // A list, and bounds.
    for (int keyCount : new int[] {50, 1100}) {
      createKeys(key, keyCount);
      Run run = assertSameNonEmptyResult();
      assertThat(getScannedRowCount(run) < ROW_COUNT).isEqualTo(expectsPruning);
    }
  }

  /** The keys are 0 to {@code keyCount}, and one that does not fit the files' type. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          4.0 | false | DECIMAL(9, 2)  | DECIMAL(18, 2) | 30000000
          4.0 | false | DECIMAL(9, 2)  | DECIMAL(18, 2) | -30000000
          4.0 | false | DECIMAL(18, 0) | DECIMAL(38, 0) | 9223372036854775808
          4.0 | false | DECIMAL(19, 0) | DECIMAL(38, 0) | 99999999999999999999999999999999999999
          4.0 | true  | DECIMAL(4, 0)  | DECIMAL(9, 0)  | 40000
          4.0 | false | DECIMAL(9, 2)  | DECIMAL(20, 4) | 30000000
          4.0 | false | INT            | DECIMAL(20, 0) | 4294967296
          4.0 | false | INT            | BIGINT         | 2147483648
          4.0 | false | INT            | BIGINT         | -2147483649
          4.0 | false | SMALLINT       | INT            | 32768
          3.5 | true  | DECIMAL(6, 2)  | DECIMAL(9, 2)  | 9999999
          3.5 | false | INT            | TINYINT        | -1
          """)
  void keepsRowsOfFilesWithAnotherType(
      String sparkVersion, boolean legacyFormat, String fileType, String type, String outlier) {
    assumeTrue(TestSpark.isAtLeast(sparkVersion));
    set("spark.sql.parquet.writeLegacyFormat", legacyFormat);
    writeFacts("CAST(id AS %s)".formatted(fileType), "parquet");
    spark.read().schema("k " + type + ", v BIGINT").parquet(path).createOrReplaceTempView("facts");
    for (int keyCount : new int[] {3, 50, 1100}) {
      createKeys("try_cast(IF(id = 1, '%s', string(id)) AS %s)".formatted(outlier, type), keyCount);
      assertSameNonEmptyResult();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          LEGACY    | TIMESTAMP_MICROS | date_add(date'1582-10-05', int(id))
          LEGACY    | TIMESTAMP_MICROS | date_add(date'1000-02-25', int(id))
          LEGACY    | TIMESTAMP_MICROS | timestamp'1582-10-10 00:00:00' + make_dt_interval(int(id))
          LEGACY    | TIMESTAMP_MILLIS | timestamp'1899-12-31 23:59:59' + make_dt_interval(0, 0, int(id))
          LEGACY    | INT96            | timestamp'1582-10-10 00:00:00' + make_dt_interval(int(id))
          CORRECTED | TIMESTAMP_MILLIS | timestamp_micros(id * 500 - 5000)
          """)
  void keepsRowsOfFilesWithAnotherCalendarOrUnit(String rebaseMode, String unit, String key) {
    set("spark.sql.session.timeZone", "Europe/Amsterdam");
    set("spark.sql.parquet.datetimeRebaseModeInWrite", rebaseMode);
    set("spark.sql.parquet.int96RebaseModeInWrite", rebaseMode);
    set("spark.sql.parquet.outputTimestampType", unit);
    writeFacts(key, "parquet");
    spark.read().parquet(path).createOrReplaceTempView("facts");
    for (int keyCount : new int[] {20, 1100}) {
      createKeys(key, keyCount);
      assertSameNonEmptyResult();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void keepsADateThatTheJvmTimeZoneSkips(boolean java8Api) {
    set("spark.sql.datetime.java8API.enabled", java8Api);
    writeFacts("date_add(date'2011-12-30', int(id div 2000) * 9)", "parquet");
    spark.read().parquet(path).createOrReplaceTempView("facts");
    parquetView("keys", "SELECT date'2011-12-30' AS k");
    TimeZone original = TimeZone.getDefault();
    TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Apia"));
    try {
      assertThat(getScannedRowCount(assertSameNonEmptyResult())).isLessThan(ROW_COUNT);
    } finally {
      TimeZone.setDefault(original);
    }
  }

  @Test
  void prunesByANestedFieldAndUnderAnyInThreshold() {
    writeFacts("named_struct('other', 0, 'a.b', id)", "parquet");
    spark.read().parquet(path).selectExpr("k.`a.b` AS k", "v").createOrReplaceTempView("facts");
    createKeys("id", 1000);
    for (int threshold : new int[] {0, 10, 5000}) {
      set("spark.sql.parquet.pushdown.inFilterThreshold", threshold);
      assertThat(getScannedRowCount(assertSameNonEmptyResult())).isLessThan(ROW_COUNT);
    }
  }

  @Test
  void keepsRowsOfAColumnThatIsReadByFieldId() {
    set("spark.sql.parquet.fieldId.read.enabled", true);
    spark
        .sql("SELECT id AS k, -1 - id AS v FROM range(%s)".formatted(ROW_COUNT))
        .withMetadata("k", createFieldId(1))
        .withMetadata("v", createFieldId(2))
        .write()
        .parquet(path);
    StructType swapped =
        new StructType()
            .add("k", DataTypes.LongType, true, createFieldId(2))
            .add("v", DataTypes.LongType, true, createFieldId(1));
    spark.read().schema(swapped).parquet(path).createOrReplaceTempView("facts");
    view("keys", "SELECT -1 - id AS k FROM range(3)");
    assertSameNonEmptyResult();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          parquet | DATE           | date_add(date'1582-10-08', int(id % 4))
          parquet | DECIMAL(20, 2) | CAST(30000000 + id % 4 AS DECIMAL(20, 2))
          parquet | TINYINT        | tinyint(127 - id % 4)
          orc     | BIGINT         | 9223372036854775807L - id % 4
          orc     | STRING         | concat('a/b=', id % 4)
          """)
  void prunesPartitionsOfAnyFormat(String format, String type, String key) {
    set("spark.sql.optimizer.dynamicPartitionPruning.enabled", false);
    spark
        .sql("SELECT %s AS k, id AS v FROM range(0, %s, 1, 1)".formatted(key, ROW_COUNT))
        .write()
        .partitionBy("k")
        .format(format)
        .save(path);
    spark
        .read()
        .schema("v BIGINT, k " + type)
        .format(format)
        .load(path)
        .createOrReplaceTempView("facts");
    view("keys", "SELECT %s AS k FROM range(1)".formatted(key));
    assertThat(assertSameNonEmptyResult().metric(FileSourceScanExec.class, "numPartitions"))
        .isOne();
  }

  @Test
  void passesNoKeyToOrcReaders() {
    writeFacts("id", "orc");
    spark.read().orc(path).createOrReplaceTempView("facts");
    view("keys", "SELECT id AS k FROM range(3)");
    assertThat(getScannedRowCount(assertSameNonEmptyResult())).isEqualTo(ROW_COUNT);
  }

  private void writeFacts(String key, String format) {
    spark
        .sql(
            "SELECT %s AS k, id AS v FROM range(0, %s, 1, %s)"
                .formatted(key, ROW_COUNT, FILE_COUNT))
        .write()
        .format(format)
        .save(path);
  }

  /** The filter makes the side selective, so that a runtime filter is built from it. */
  private void createKeys(String key, int keyCount) {
    view(
        "keys",
        "SELECT %s AS k FROM range(0, %s, 1, 1) WHERE id < %s"
            .formatted(key, 2 * keyCount, keyCount));
  }

  private Run assertSameNonEmptyResult() {
    Run run = sameAsStock(JOIN);
    assertThat(run.rows()).isNotEmpty();
    assertThat(run.nodes(EvenkeelSkip.class)).as("%s", run.plan()).isNotEmpty();
    return run;
  }

  private static long getScannedRowCount(Run run) {
    return run.metric(FileSourceScanExec.class, "numOutputRows");
  }

  private static Metadata createFieldId(long id) {
    return new MetadataBuilder().putLong("parquet.field.id", id).build();
  }
}
