package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.TestSpark;
import io.trino.tpcds.Results;
import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Spark's TPC-DS queries, on data from Trino's port of the generator. */
class TpcdsTest {
  private static final double SCALE = 0.02;

  /** Some dimensions do not shrink with the scale. Keys beyond this simply find no partner. */
  private static final int MAX_ROWS = 200_000;

  private static final int SMALLEST_TABLE_BYTES = 256 << 10;

  private static final Comparison COMPARISON = new Comparison();
  private static SparkSession session;

  static List<Path> queries() throws IOException {
    return SparkTestsJar.sqlFiles("/tpcds", Pattern.compile(""));
  }

  @BeforeAll
  static void generate() {
    session = TestSpark.newSession();
    session.conf().set("spark.sql.shuffle.partitions", 4);
    session.conf().set("spark.evenkeel.skewSplit.maxPieces", 8);
    Table.getBaseTables().stream()
        .filter(table -> table != Table.DBGEN_VERSION)
        .forEach(TpcdsTest::generate);
  }

  @AfterAll
  static void mostShuffledJoinsRanOnOurOperators() {
    System.out.println("TPC-DS: " + COMPARISON.summary());
    assertThat(COMPARISON.shareOnOurOperators()).isGreaterThanOrEqualTo(0.9);
  }

  @ParameterizedTest
  @MethodSource("queries")
  void giveTheSameRows(Path file) {
    for (Setup setup : Setup.chosen()) {
      setup.applyTo(session, SMALLEST_TABLE_BYTES);
      assertThat(COMPARISON.difference(session, SparkTestsJar.read(file)))
          .as("%s, %s", file, setup)
          .isEmpty();
    }
  }

  private static void generate(Table table) {
    List<Row> rows = new ArrayList<>();
    for (List<List<String>> row :
        Results.constructResults(
            table, Session.getDefaultSession().withScale(SCALE).withTable(table))) {
      rows.add(RowFactory.create(row.get(0).toArray()));
      if (rows.size() == MAX_ROWS) {
        break;
      }
    }
    StructType texts = new StructType();
    for (Column column : table.getColumns()) {
      texts = texts.add(column.getName(), DataTypes.StringType);
    }
    String path = TestSpark.newDirectory().resolve(table.getName()).toString();
    session
        .createDataFrame(rows, texts)
        .selectExpr(
            Arrays.stream(table.getColumns())
                .map(column ->
                    "try_cast(%1$s AS %2$s) AS %3$s"
                        .formatted(column.getName(), sqlType(column.getType()), sparksName(column)))
                .toArray(String[]::new))
        .coalesce(2)
        .write()
        .parquet(path);
    session.read().parquet(path).createOrReplaceTempView(table.getName());
  }

  /** The generator and Spark's queries follow different versions of the standard. */
  private static String sparksName(Column column) {
    return column.getName().equals("c_last_review_date_sk")
        ? "c_last_review_date"
        : column.getName();
  }

  private static String sqlType(ColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER, INTEGER -> "INT";
      case DATE -> "DATE";
      case DECIMAL ->
          "DECIMAL(%s, %s)"
              .formatted(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
      case VARCHAR, CHAR, TIME -> "STRING";
    };
  }
}
