package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.Map;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** MERGE INTO on Delta and Iceberg tables, whose source has a NULL key or a hot one. */
class MergeTest extends SqlTest {
  static final Map<String, String> CATALOGS =
      Map.of(
          "spark.sql.extensions",
              "io.delta.sql.DeltaSparkSessionExtension,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions,io.evenkeel.EvenkeelExtension",
          "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog",
          "spark.databricks.delta.snapshotPartitions", "1",
          "spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog",
          "spark.sql.catalog.ice.type", "hadoop",
          "spark.sql.catalog.ice.warehouse", TestSpark.newDirectory().toString());

  private static final String MERGE =
      """
      MERGE INTO %s t USING changes s ON t.k = s.k
      WHEN MATCHED AND s.v %% 3 = 0 THEN DELETE
      WHEN MATCHED THEN UPDATE SET v = s.v
      WHEN NOT MATCHED THEN INSERT (k, v, part) VALUES (s.k, s.v, s.part)
      """;

  private static int tables;

  /** A table format, with the figures that it keeps of its latest commit. */
  enum Format {
    DELTA("", "USING delta", "DESCRIBE HISTORY %s LIMIT 1"),
    ICEBERG_COPY_ON_WRITE("ice.db.", "USING iceberg", Format.SNAPSHOT),
    ICEBERG_MERGE_ON_READ(
        "ice.db.",
        "USING iceberg TBLPROPERTIES ('write.merge.mode' = 'merge-on-read')",
        Format.SNAPSHOT);

    private static final String SNAPSHOT =
        "SELECT summary AS operationMetrics FROM %s.snapshots ORDER BY committed_at DESC LIMIT 1";

    final String prefix;
    final String clause;
    final String metrics;

    Format(String prefix, String clause, String metrics) {
      this.prefix = prefix;
      this.clause = clause;
      this.metrics = metrics;
    }
  }

  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(CATALOGS);
  }

  @ParameterizedTest
  @CsvSource({
    "DELTA, NULL",
    "DELTA, -1",
    "ICEBERG_COPY_ON_WRITE, NULL",
    "ICEBERG_COPY_ON_WRITE, -1",
    "ICEBERG_MERGE_ON_READ, NULL",
    "ICEBERG_MERGE_ON_READ, -1"
  })
  void isBalancedAndWritesTheSameTable(Format format, String hotKey) {
    parquetView(
        "changes",
        "SELECT IF(id < 1000, id * 3, %s) AS k, id AS v, int(id %% 3) AS part FROM range(0, 20000, 1, 8)"
            .formatted(hotKey));
    String expected = withoutEvenkeel(() -> create(format));
    withoutEvenkeel(() -> spark.sql(MERGE.formatted(expected)));
    String actual = withoutEvenkeel(() -> create(format));
    spark.sql(MERGE.formatted(actual));

    assertThat(
            spark
                .sql("SELECT reason FROM evenkeel_decisions()")
                .as(Encoders.STRING())
                .collectAsList())
        .contains("SKEW_SPLIT");
    assertSameRows(Run.of(spark.table(actual)), Run.of(spark.table(expected)).rows());
    assertThat(metrics(format, actual)).isNotEmpty().isEqualTo(metrics(format, expected));
  }

  @ParameterizedTest
  @EnumSource
  void aRowThatMatchesTwiceIsRefused(Format format) {
    parquetView(
        "changes",
        "SELECT IF(id < 1000, id, 7) AS k, id * 3 + 1 AS v, int(id % 3) AS part FROM range(0, 20000, 1, 8)");
    failsAsStock(
        MERGE.formatted(create(format)),
        format == Format.DELTA
            ? "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE"
            : "MERGE_CARDINALITY_VIOLATION");
  }

  @ParameterizedTest
  @EnumSource(names = {"DELTA", "ICEBERG_COPY_ON_WRITE"})
  void aJoinOfSuchTablesIsFilteredByKeys(Format format) {
    view("few", "SELECT id * 70 AS p FROM range(0, 20, 1, 2)");
    set("spark.evenkeel.testing.minPieceRows", 5);
    assertThat(
            sameAsStock("SELECT * FROM %s JOIN few ON k = p".formatted(create(format)))
                .ranOnOurJoin()
                .savings())
        .contains(Reason.KEY_FILTER);
  }

  private String create(Format format) {
    String table = format.prefix + "target" + tables++;
    spark.sql(
        "CREATE TABLE %s %s PARTITIONED BY (part) AS SELECT id AS k, -id AS v, int(id %% 3) AS part FROM range(0, 2000, 1, 2)"
            .formatted(table, format.clause));
    return table;
  }

  private Map<Object, Object> metrics(Format format, String table) {
    // Iceberg asks for a hash distribution, which gives one file for each partition.
    return spark
        .sql(format.metrics.formatted(table))
        .selectExpr(
            "map_filter(operationMetrics, (name, any) -> name RLIKE 'Rows|rows|records|added-data-files|position-deletes')")
        .first()
        .getJavaMap(0);
  }
}
