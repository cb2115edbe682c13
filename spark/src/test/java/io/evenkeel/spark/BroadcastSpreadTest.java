package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.balance.EvenkeelSpread;
import io.evenkeel.spark.join.EvenkeelBroadcastJoin;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class BroadcastSpreadTest extends SqlTest {
  private static final String PAIRS =
      "SELECT count(*), sum(x.id * y.id) FROM people x JOIN people y ON x.name = y.name AND x.id != y.id";

  @BeforeEach
  void createViews() {
    set("spark.sql.autoBroadcastJoinThreshold", "10m");
    parquetView(
        "people",
        "SELECT id, IF(id % 4 = 0, 'smith', concat('n', id)) AS name, id % 4 * id AS number FROM range(0, 3000, 1, 1)");
  }

  @Test
  void spreadsOneFileThatWouldExplode() {
    sameAsStock(PAIRS).hasReasons(Reason.BROADCAST_SPREAD).isEven();
    assertThat(stock.joinTaskLoads()).hasSize(1);
  }

  @Test
  void spreadsAndIndexesAJoinWithAnInequality() {
    sameAsStock(PAIRS.replace("!=", "<")).hasReasons(Reason.BROADCAST_RANGE).isEven();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*), sum(n * b) FROM pairs JOIN small ON a = n",
        "SELECT count(*), sum(n * b) FROM small JOIN pairs ON name = label",
        "SELECT count(*), count(n), sum(b) FROM pairs LEFT JOIN small ON nullif(a, 8) = sparse",
        "SELECT count(*), count(n) FROM small RIGHT JOIN pairs ON a = n AND (n + b) % 3 = 0",
        "SELECT count(*), sum(b) FROM pairs SEMI JOIN small ON a + b = n",
        "SELECT count(*), sum(b) FROM pairs ANTI JOIN small ON a + b <=> sparse"
      })
  void takesOverTheJoinAboveAnExplosion(String query) {
    createChain();
    assertThat(sameAsStock(query).nodes(EvenkeelBroadcastJoin.class)).hasSize(2);
  }

  @Test
  void leavesANotInAboveAnExplosion() {
    createChain();
    Run run =
        sameAsStock(
            "SELECT count(*) FROM pairs WHERE nullif(a + b, 12) NOT IN (SELECT n FROM small)");
    assertThat(run.nodes(EvenkeelBroadcastJoin.class)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT sum(q) FROM (SELECT a, 10 div (a - 100) AS q FROM pairs) JOIN small ON a = n",
        "SELECT /*+ BROADCAST(y) */ sum(q) FROM (SELECT name, 10 div (id - 1) AS q FROM people) x JOIN (SELECT * FROM people WHERE id != 1) y USING (name)"
      })
  void raisesNoErrorForARowThatTheJoinDrops(String query) {
    set("spark.sql.ansi.enabled", true);
    createChain();
    assertThat(sameAsStock(query).reasons()).doesNotContain(Reason.BROADCAST);
  }

  private void createChain() {
    view(
        "pairs",
        "SELECT x.id AS a, y.id AS b, x.name FROM people x JOIN people y ON x.name = y.name AND x.id < y.id");
    parquetView(
        "small",
        "SELECT id AS n, nullif(id * id * id, 1) AS sparse, IF(id < 2, 'smith', concat('n', id)) AS label FROM range(0, 50, 1, 1)");
  }

  @Test
  void spreadsIdenticalRowsOnANumericKey() {
    sameAsStock("SELECT count(*) FROM people x LEFT JOIN people y ON x.number = y.number")
        .hasReasons(Reason.BROADCAST_SPREAD)
        .isEven();
  }

  @Test
  void leavesAStreamWhoseShuffleShowedItsKeysToBeUnique() {
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    set("spark.sql.adaptive.autoBroadcastJoinThreshold", "100k");
    set("spark.evenkeel.keyFilter.enabled", false);
    sameAsStock(
            "SELECT max(x.id - y.id) FROM range(0, 40000, 1, 2) x JOIN people y ON x.id = y.number")
        .hasReasons(Reason.BROADCAST);
  }

  @Test
  void leavesAJoinOnAUniqueKey() {
    sameAsStock("SELECT count(*) FROM people x JOIN people y ON x.id = y.id")
        .hasReasons(Reason.BROADCAST);
  }

  @Test
  void leavesAJoinWhoseRowsKnowTheirTask() {
    Run run =
        sameAsStock(
            "SELECT /*+ BROADCAST(y) */ spark_partition_id() AS task, count(*) FROM people x JOIN people y ON x.name = y.name GROUP BY task");
    run.hasReasons(Reason.BROADCAST);
  }

  @Test
  void leavesAJoinUnderALimit() {
    Run.of(spark.sql("SELECT * FROM people x JOIN people y ON x.name = y.name LIMIT 5"))
        .hasReasons(Reason.BROADCAST);
  }

  @Test
  void hasASwitch() {
    set("spark.evenkeel.broadcastSpread.enabled", false);
    assertThat(sameAsStock(PAIRS).nodes(EvenkeelSpread.class)).isEmpty();
  }

  @Test
  void splitsAStreamThatIsASkewedShuffle() {
    view(
        "events",
        "SELECT /*+ REPARTITION(k) */ IF(id % 5 < 3, 7, id % 3000) AS k, xxhash64(id) AS v FROM range(0, 40000, 1, 8)");
    sameAsStock(
            "SELECT /*+ BROADCAST(people) */ count(*), max(concat(v, name)) FROM events JOIN people ON k = id")
        .hasReasons(Reason.BROADCAST_SPREAD)
        .isEven();
  }

  @Test
  void keepsDynamicPartitionPruning() {
    String path = TestSpark.newDirectory().resolve("facts").toString();
    spark
        .sql("SELECT id, CAST(id % 3 AS INT) AS day FROM range(0, 3000, 1, 1)")
        .write()
        .partitionBy("day")
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("facts");
    parquetView(
        "days",
        "SELECT CAST(id % 3 AS INT) AS day, id % 3 * 10 AS tag, id AS n FROM range(0, 600, 1, 1)");
    Run run =
        sameAsStock(
            "SELECT /*+ BROADCAST(days) */ count(*), sum(id * n) FROM facts JOIN days USING (day) WHERE tag = 10");
    run.hasReasons(Reason.BROADCAST_SPREAD);
    assertThat(run.metric(FileSourceScanExec.class, "numPartitions")).isOne();
    run =
        sameAsStock(
            "SELECT /*+ BROADCAST(days) */ count(*) FROM facts JOIN days USING (day) WHERE tag = 10 AND id < n");
    run.hasReasons(Reason.BROADCAST_RANGE);
    assertThat(run.metric(FileSourceScanExec.class, "numPartitions")).isOne();
  }
}
