package io.evenkeel.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.testing.TestSpark;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.api.java.function.FilterFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("slow")
class HotKeysTest {
  private static SparkSession spark;

  @BeforeAll
  static void createOrders() {
    spark = TestSpark.newSession();
    spark
        .range(0, 1000, 1, 2)
        .selectExpr(
            "CASE WHEN id < 500 THEN 7 WHEN id < 750 THEN NULL WHEN id < 760 THEN 8 ELSE id END"
                + " AS customer",
            "IF(id % 5 = 0, 'web', 'shop') AS channel")
        .createOrReplaceTempView("orders");
  }

  @Test
  void functionAndApiListKeysHottestFirstWithNullAmongThem() {
    for (Dataset<Row> list :
        List.of(call("'orders', 'customer'"), HotKeys.of(spark.table("orders"), "customer"))) {
      assertThat(list.columns()).containsExactly("customer", "rows", "share");
      assertThat(rows(list)).containsExactly("7 500 0.5", "null 250 0.25", "8 10 0.01");
    }
  }

  @Test
  void judgesACompositeKeyAsAWhole() {
    assertThat(rows(call("'orders', 'customer', 'channel', min_share => 0.1")))
        .containsExactly("7 shop 400 0.4", "null shop 200 0.2", "7 web 100 0.1");
  }

  @Test
  void listsEveryKeyWhenAllAreExactlyAtTheMinimum() {
    assertThat(rows(call("TABLE(SELECT id % 4 AS k FROM range(8)), 'k', 0.25")))
        .containsExactly("0 2 0.25", "1 2 0.25", "2 2 0.25", "3 2 0.25");
  }

  @Test
  void emptyInputHasNoHotKeys() {
    assertThat(rows(HotKeys.of(spark.range(0), "id"))).isEmpty();
  }

  @Test
  void readsAStoredTable(@TempDir Path folder) {
    spark.table("orders").write().option("path", folder + "/t").saveAsTable("stored_orders");
    try {
      assertThat(rows(call("'default.stored_orders', 'channel', 0.5")))
          .containsExactly("shop 800 0.8");
    } finally {
      spark.sql("DROP TABLE stored_orders");
    }
  }

  @Test
  void namesStayNames() {
    spark
        .sql("SELECT 1, 2, 3")
        .toDF("a.b", "c` FROM d --", "rows")
        .createOrReplaceTempView("`my view`");
    Dataset<Row> list = call("'`my view`', 'a.b', 'c` FROM d --', 'rows'");
    assertThat(list.columns()).containsExactly("a.b", "c` FROM d --", "rows", "rows", "share");
    assertThat(rows(list)).containsExactly("1 2 3 1 1.0");
  }

  @Test
  void explainRunsNoJob() {
    Runnable explain =
        () ->
            assertThat(
                    rows(
                        spark.sql("EXPLAIN SELECT * FROM evenkeel_hot_keys('orders', 'customer')")))
                .singleElement()
                .asString()
                .contains("TakeOrderedAndProject(limit=102");
    assertThat(TestSpark.jobsStartedBy(spark, explain)).isZero();
  }

  @Test
  void readsEachRowOnce() {
    LongAccumulator reads = spark.sparkContext().longAccumulator();
    FilterFunction<Row> counting =
        row -> {
          reads.add(1);
          return true;
        };
    assertThat(rows(HotKeys.of(spark.table("orders").filter(counting), 0.5, "customer")))
        .containsExactly("7 500 0.5");
    assertThat(reads.value()).isEqualTo(1000);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          'orders'                                         | needs a table and at least one key column
          'orders', 0.5                                    | at least one key column
          1, 'customer'                                    | table name as a constant string, but got 1
          'orders', NULL                                   | column name as a constant string, but got null
          'orders', 'customer', 0                          | from 0.0001 to 1, but is 0.0
          'orders', 'customer', 5                          | from 0.0001 to 1, but is 5.0
          'orders', 'customer', rand(1)                    | minimum share as a constant number
          'orders', 'customer', min_share => 'x'           | minimum share as a constant number
          'orders', 'customer', share => 0.1               | no parameter named share
          TABLE(orders) WITH SINGLE PARTITION, 'customer'  | no TABLE argument that is partitioned
          """)
  void refusesBadArguments(String arguments, String message) {
    assumeTrue(TestSpark.isAtLeast("4.0") || !arguments.contains("PARTITION"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> call(arguments))
        .withMessageContaining(message);
  }

  @Test
  void unknownNamesGetSparksOwnErrors() {
    assertThatThrownBy(() -> call("'order', 'customer'"))
        .hasMessageContainingAll("TABLE_OR_VIEW_NOT_FOUND", "`order`");
    assertThatThrownBy(() -> call("'orders', 'client'"))
        .hasMessageContainingAll("UNRESOLVED_COLUMN", "`client`", "`customer`");
  }

  private static Dataset<Row> call(String arguments) {
    return spark.sql("SELECT * FROM evenkeel_hot_keys(" + arguments + ")");
  }

  private static List<String> rows(Dataset<Row> list) {
    return list.collectAsList().stream().map(row -> row.mkString(" ")).toList();
  }
}
