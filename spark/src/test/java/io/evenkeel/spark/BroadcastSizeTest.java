package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.broadcast.EvenkeelBroadcast;
import io.evenkeel.spark.savings.EvenkeelUnshuffled;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class BroadcastSizeTest extends SqlTest {
  private static final String THRESHOLD = "spark.sql.autoBroadcastJoinThreshold";
  private static final String MEDIUM =
      "SELECT %s count(*), sum(hash(v, text)) FROM facts JOIN medium ON k = p";
  private static final String HUGE =
      "SELECT %s k, v, length(concat(text, v)) FROM facts JOIN huge ON k = p";

  @BeforeEach
  void createViews() {
    spark.conf().unset(THRESHOLD);
  }

  /** 16 MB in memory, of which Spark's statistics know nothing. */
  private void createMediumSide() {
    view("facts", "SELECT id % 5000 AS k, id AS v FROM range(0, 3000000, 1, 4)");
    view(
        "medium",
        "SELECT id div 10 AS p, repeat(string(id + 1000000), 10) AS text FROM range(0, 1600000, 1, 2) WHERE id % 10 = 0");
    set("spark.evenkeel.keyFilter.enabled", false);
  }

  /** A few kilobytes on disk, and 4 MB in memory. */
  private void createHugeSide() {
    parquetView(
        "facts", "SELECT id % 5000 AS k, xxhash64(id) % 100000 AS v FROM range(0, 40000, 1, 4)");
    parquetView("huge", "SELECT id AS p, repeat('x', 4000) AS text FROM range(0, 1000, 1, 2)");
    set(THRESHOLD, "30k");
    set("spark.evenkeel.broadcastGuard.maxBytes", 1 << 20);
  }

  @Test
  void aSideUnder30MbIsBroadcastBeforeTheOtherIsShuffled() {
    createMediumSide();
    Run run = sameAsStock(MEDIUM.formatted("")).hasReasons(Reason.BROADCAST);
    assertThat(stock.nodes(SortMergeJoinExec.class)).hasSize(1);
    assertThat(run.savings()).containsExactly(Reason.MEASURED_BROADCAST);
    assertThat(run.metric(EvenkeelUnshuffled.class, EvenkeelUnshuffled.ROWS)).isEqualTo(3_000_000);
    assertThat(run.shuffledRows()).isLessThan(170_000);
  }

  @Test
  void itIsNotIfAKeyFilterLeavesLittleToShuffle() {
    createMediumSide();
    set("spark.evenkeel.keyFilter.enabled", true);
    assertThat(sameAsStock(MEDIUM.formatted("")).ranOnOurJoin().savings())
        .contains(Reason.KEY_FILTER);
  }

  @ParameterizedTest
  @CsvSource({
    THRESHOLD + ", -1,",
    THRESHOLD + ", 10m,",
    "spark.sql.adaptive.autoBroadcastJoinThreshold, -1,",
    "spark.evenkeel.measuredBroadcast.enabled, false,",
    "spark.evenkeel.mode, on, /*+ SHUFFLE_HASH(medium) */"
  })
  void settingsAndHintsAreRespected(String key, String value, String hint) {
    createMediumSide();
    set(key, value);
    Run.of(spark.sql(MEDIUM.formatted(hint == null ? "" : hint))).ranOnOurJoin();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, v, length(concat(text, v)) FROM facts JOIN huge ON k = p",
        "SELECT k, v, length(concat(text, v)) FROM huge RIGHT JOIN facts ON k = p AND v > p",
        "SELECT k FROM facts ANTI JOIN huge ON k = p AND text > string(v)",
        "SELECT k FROM facts WHERE v < 3 OR EXISTS (SELECT 1 FROM huge WHERE k = p AND text > string(v))",
        "SELECT q + length(concat(text, k)) FROM (SELECT k, 10 div (k - 4000) AS q FROM facts) JOIN huge ON k = p",
        "SELECT length(concat(x.text, y.text)) FROM facts JOIN huge x ON k = x.p JOIN huge y ON v = y.p"
      })
  void aSideThatIsHugeInMemoryIsShuffled(String query) {
    createHugeSide();
    set("spark.sql.ansi.enabled", true);
    Run run = sameAsStock(query).ranOnOurJoin();
    assertThat(run.reasons()).containsOnly(Reason.BROADCAST_TOO_LARGE);
    assertThat(stock.nodes(BroadcastHashJoinExec.class)).isNotEmpty();
    assertThat(run.tasks()).allMatch(task -> task.taskMetrics().resultSize() < 1 << 20);
  }

  @Test
  void theGuardLeavesASmallSideAHintAndItsSwitchAlone() {
    createHugeSide();
    sameAsStock(HUGE.formatted("/*+ BROADCAST(huge) */")).hasReasons(Reason.BROADCAST);
    Run small = sameAsStock("SELECT k FROM facts JOIN huge ON k = p").hasReasons(Reason.BROADCAST);
    assertThat(small.metric(EvenkeelBroadcast.class, "measuredSize")).isPositive();
    set("spark.evenkeel.broadcastGuard.enabled", false);
    sameAsStock(HUGE.formatted("")).hasReasons(Reason.BROADCAST);
  }

  @Test
  void aJoinThatMustKeepItsPartitionsGetsTheWholeBroadcast() {
    createHugeSide();
    sameAsStock(
            "SELECT spark_partition_id(), k, length(concat(text, v)) FROM facts JOIN huge ON k = p")
        .hasReasons(Reason.BROADCAST);
  }

  /** The operator above addresses the splits of the lower join by their partition index. */
  @Test
  void aJoinBetweenASplitJoinAndAWindowGetsTheWholeBroadcast() {
    String joins = createSplitJoinWithHugeSide();
    sameAsStock("SELECT *, sum(v) OVER (PARTITION BY k ORDER BY v) FROM (%s)".formatted(joins))
        .hasReasons(Reason.SKEW_SPLIT, Reason.BROADCAST, Reason.WINDOW_CUT);
  }

  @Test
  void aJoinBetweenASplitJoinAndAPartitionedWriteGetsTheWholeBroadcast() {
    String joins = createSplitJoinWithHugeSide();
    String path = TestSpark.newDirectory().resolve("table").toString();
    spark.sql(joins).write().partitionBy("day").parquet(path);
    assertThat(spark.sql("SELECT reason FROM evenkeel_decisions()").collectAsList())
        .extracting(row -> row.getString(0))
        .containsExactlyInAnyOrder(Reason.SKEW_SPLIT.name(), Reason.BROADCAST.name());
    assertSameRows(
        Run.of(spark.read().parquet(path)), withoutEvenkeel(() -> Run.rowsOf(spark.sql(joins))));
  }

  private String createSplitJoinWithHugeSide() {
    createHugeSide();
    view("events", "SELECT IF(id % 4 = 0, id % 5000, 7) AS k, id AS v FROM range(0, 20000, 1, 4)");
    view("users", "SELECT id AS k FROM range(0, 5000, 1, 2)");
    return """
    SELECT k, v, length(concat(text, v)) AS size, int(v % 3) AS day
    FROM events JOIN users USING (k) LEFT JOIN huge ON v = p\
    """;
  }

  @Test
  void aSideIsNotBroadcastUnderAWriteThatStoresTheKeyOrder() {
    createMediumSide();
    spark
        .sql("SELECT k, hash(text) FROM facts JOIN medium ON k = p + 4900")
        .write()
        .parquet(TestSpark.newDirectory().resolve("table").toString());
    Row decision = spark.sql("SELECT savings FROM evenkeel_decisions()").first();
    assertThat(decision.getList(0)).containsExactly(Reason.ORDER_RESTORED.name());
  }

  @Test
  void anErrorInAGuardedSideIsSparks() {
    createHugeSide();
    set("spark.sql.ansi.enabled", true);
    failsAsStock(
        "SELECT * FROM facts JOIN (SELECT p FROM huge WHERE 5 div (p - 7) < 9) ON k = p",
        "DIVIDE_BY_ZERO");
  }
}
