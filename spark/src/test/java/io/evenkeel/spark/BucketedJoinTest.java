package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.balance.EvenkeelMerge;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.testing.JoinForm;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("slow")
class BucketedJoinTest extends SqlTest {
  private static final String EVENTS =
      "SELECT IF(id %% 5 < 3, 7, nullif(id %% 3000, 9)) AS k, id AS a, xxhash64(id) AS noise FROM range(0, 30000, 1, %s)";

  @BeforeEach
  void createUsers() {
    bucketed("r", "SELECT id + 3 AS k, id AS b FROM range(0, 3100, 1, 1)", 16);
  }

  @AfterEach
  void dropTables() {
    List.of("l", "r").forEach(table -> spark.sql("DROP TABLE IF EXISTS " + table));
  }

  @Test
  void splitsAHotBucketBetweenItsFilesForEveryType() {
    bucketed("l", EVENTS.formatted(8), 16);
    for (JoinForm form : List.of(JoinForm.INNER, JoinForm.FULL, JoinForm.ANTI)) {
      Run run = sameAsStock(form.on("l.k = r.k AND a + b != 11")).hasReasons(Reason.SKEW_SPLIT);
      assertThat(run.nodes(Exchange.class)).isEmpty();
      assertThat(run.metric(EvenkeelHashJoin.class, "numSkewedSplits")).isGreaterThanOrEqualTo(4);
    }
    sameAsStock(JoinForm.INNER.on("l.k = r.k")).isEven();
  }

  @Test
  void sharesOutOneRowGroupAndSplitsAFileOfMany() {
    set("parquet.block.size", 20_000);
    bucketed("l", EVENTS.formatted(1), 16);
    String query = JoinForm.LEFT.on("l.k = r.k");
    long shared =
        sameAsStock(query)
            .hasReasons(Reason.SKEW_SPLIT)
            .isEven()
            .metric(FileSourceScanExec.class, "numOutputRows");
    set("spark.sql.files.maxPartitionBytes", 15_000);
    long split =
        sameAsStock(query)
            .hasReasons(Reason.SKEW_SPLIT)
            .isEven()
            .metric(FileSourceScanExec.class, "numOutputRows");
    assertThat(split).isLessThan(40_000).isLessThan(shared);
  }

  @Test
  void splitsBesideAShuffledSideAndBelowAnAggregate() {
    bucketed("l", EVENTS.formatted(4), 16);
    sameAsStock("SELECT * FROM l JOIN (SELECT id AS k FROM range(0, 3000, 1, 2)) USING (k)")
        .hasReasons(Reason.SKEW_SPLIT)
        .isEven();
    Run grouped =
        sameAsStock("SELECT k, sum(a + b) FROM l JOIN r USING (k) GROUP BY k")
            .hasReasons(Reason.SKEW_SPLIT);
    assertThat(grouped.nodes(EvenkeelMerge.class)).hasSize(1);
  }

  @Test
  void splitsBucketsThatSparkHasCoalesced() {
    set("spark.sql.bucketing.coalesceBucketsInJoin.enabled", true);
    bucketed("l", EVENTS.formatted(2), 32);
    assertThat(
            sameAsStock(JoinForm.INNER.on("l.k = r.k"))
                .hasReasons(Reason.SKEW_SPLIT)
                .nodes(Exchange.class))
        .isEmpty();
  }

  @Test
  void readsEvenBucketsAndUserCodeOnce() {
    bucketed("l", EVENTS.formatted(2), 16);
    assertThat(
            sameAsStock("SELECT * FROM r x JOIN r y USING (k)")
                .hasReasons(Reason.HASH_JOIN)
                .tasks())
        .hasSize(16);
    spark.udf().register("same", (UDF1<Long, Long>) value -> value, DataTypes.LongType);
    Run run = sameAsStock("SELECT * FROM (SELECT * FROM l WHERE same(a) >= 0) JOIN r USING (k)");
    assertThat(run.metric(FileSourceScanExec.class, "numOutputRows")).isEqualTo(33_100);
  }

  private void bucketed(String table, String query, int buckets) {
    spark
        .sql(query)
        .write()
        .bucketBy(buckets, "k")
        .option("path", TestSpark.newDirectory().toString())
        .saveAsTable(table);
  }
}
