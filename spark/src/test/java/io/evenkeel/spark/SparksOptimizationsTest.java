package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.spark.broadcast.EvenkeelBroadcast;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import java.util.List;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SubqueryBroadcastExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's own ways to move less data work as they do without Evenkeel. */
class SparksOptimizationsTest extends SqlTest {
  @BeforeEach
  void createTables() {
    table(
        "facts",
        "PARTITIONED BY (day)",
        "SELECT id, id % 100 AS shop, id % 2000 AS item, string(id) AS note, int(id % 4) AS day FROM range(0, 20000, 1, 1)");
    table("items", "", "SELECT id AS item, id % 10 AS kind FROM range(0, 2000, 1, 1)");
    table(
        "shops",
        "",
        "SELECT id AS shop, int(id % 4) AS day, id % 20 AS region FROM range(0, 100, 1, 1)");
  }

  private void table(String name, String layout, String query) {
    if (!spark.catalog().tableExists(name)) {
      spark.sql("CREATE TABLE %s USING parquet %s AS %s".formatted(name, layout, query));
      spark.sql("ANALYZE TABLE %s COMPUTE STATISTICS FOR ALL COLUMNS".formatted(name));
    }
  }

  @Test
  void filtersAndColumnsArePushedIntoTheScan() {
    Run run =
        sameAsStock(
            "SELECT kind, count(*) FROM facts JOIN items USING (item) WHERE id < 500 AND day = 1 GROUP BY kind");
    assertThat(run.ranOnOurJoin().nodes(FileSourceScanExec.class))
        .filteredOn(scan -> !scan.partitionFilters().isEmpty())
        .singleElement()
        .satisfies(scan -> {
          assertThat(scan.requiredSchema().fieldNames()).containsExactly("id", "item");
          assertThat(scan.metadata().apply("PushedFilters")).contains("LessThan(id,500)");
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT day FROM shops WHERE region = 5",
        "SELECT /*+ SHUFFLE_HASH(items) */ day FROM shops JOIN items ON shop = item WHERE region = 5"
      })
  void partitionsArePrunedByABroadcast(String days) {
    spark.conf().unset("spark.sql.shuffle.partitions");
    set("spark.sql.autoBroadcastJoinThreshold", "10m");
    set("spark.evenkeel.keyFilter.enabled", days.contains("JOIN"));
    Run run =
        sameAsStock(
            "SELECT /*+ BROADCAST(d) */ count(note) FROM facts JOIN (%s) d USING (day)"
                .formatted(days));
    assertThat(run.nodes(SubqueryBroadcastExec.class)).hasSize(1);
    assertThat(run.metric(FileSourceScanExec.class, "numPartitions")).isOne();
  }

  @Test
  void partitionsArePrunedByAGuardedBroadcast() {
    set("spark.sql.autoBroadcastJoinThreshold", "10k");
    set("spark.evenkeel.keyFilter.enabled", false);
    Run run = sameAsStock("SELECT count(note) FROM facts JOIN shops USING (day) WHERE region = 5");
    assertThat(run.nodes(EvenkeelBroadcast.class)).hasSize(1);
    assertThat(run.metric(FileSourceScanExec.class, "numPartitions")).isOne();
  }

  @Test
  void aBloomFilterIsInjected() {
    set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", 1);
    set("spark.evenkeel.keyFilter.enabled", false);
    Run run =
        sameAsStock("SELECT note FROM facts JOIN items USING (item) WHERE kind = 3").ranOnOurJoin();
    assertThat(run.plan().toString()).contains("might_contain");
    assertThat(run.shuffledRows()).isLessThan(4000);
  }

  @Test
  void joinsAreReorderedByCostAndExplainedWithIt() {
    String query =
        "SELECT kind, count(*) FROM facts f JOIN items i ON f.item = i.item JOIN shops s ON f.shop = s.shop WHERE region = 5 GROUP BY kind";
    List<String> asWritten = tablesInJoinOrder(query);
    set("spark.sql.cbo.enabled", true);
    set("spark.sql.cbo.joinReorder.enabled", true);
    assertThat(tablesInJoinOrder(query))
        .isNotEqualTo(asWritten)
        .isEqualTo(withoutEvenkeel(() -> tablesInJoinOrder(query)));
    sameAsStock(query).ranOnOurJoin();
    assertThat(spark.sql("EXPLAIN COST " + query).first().getString(0))
        .contains("rowCount=2.00E+4", "EvenkeelHashJoin");
  }

  private List<String> tablesInJoinOrder(String query) {
    return Scala.list(spark.sql(query).queryExecution().optimizedPlan().collectLeaves()).stream()
        .map(table -> table.schema().catalogString())
        .toList();
  }
}
