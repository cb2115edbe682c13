package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.balance.EvenkeelMerge;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.testing.JoinForm;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Each shape of skew gives Spark's rows in an even stage, where Spark's own stage is uneven. */
@Tag("slow")
class SkewShapesTest extends SqlTest {
  private static final String WHALE =
      "SELECT IF(id % 5 < 3, 7, id % 1100) AS k, id AS %v FROM range(0, 8000, 1, 8)";
  private static final String UNIQUE = "SELECT id AS k, id * 3 AS %v FROM range(5, 1005, 1, 4)";

  /** Leaves some rows of the hot key, on either side, without a partner. */
  private static final String CONDITION = "l.k = r.k AND (a + b) % 1000 = 28";

  @BeforeEach
  void createViews() {
    // Otherwise a semi or anti join has no skew left to split.
    set("spark.evenkeel.deduplicate.enabled", false);
    sides(WHALE, UNIQUE);
    view("p", "SELECT id AS k, -id AS c FROM range(0, 900, 1, 2) WHERE id % 10 != 9");
  }

  private void sides(String left, String right) {
    view("l", left.replace("%v", "a"));
    view("r", right.replace("%v", "b"));
  }

  private Run balanced(String query) {
    Run run = sameAsStock(query).ranOnOurJoin().isEven();
    assertThat(run.reasons()).contains(Reason.SKEW_SPLIT);
    assertThat(run.plan().toString()).contains("EvenkeelHashJoin(skew=true)");
    List<Long> stockLoads = stock.joinTaskLoads();
    if (!stockLoads.isEmpty()) {
      assertThat(Collections.max(stockLoads))
          .isGreaterThan(
              2 * stockLoads.stream().mapToLong(Long::longValue).sum() / TestSpark.SLOTS);
    }
    return run;
  }

  @ParameterizedTest
  @EnumSource
  void hotKeyOnTheLeft(JoinForm form) {
    balanced(form.on("l.k = r.k"));
    balanced(form.on(CONDITION));
  }

  @ParameterizedTest
  @EnumSource
  void hotKeyOnTheRight(JoinForm form) {
    sides(UNIQUE, WHALE);
    balanced(form.on("l.k = r.k"));
    balanced(form.on(CONDITION));
  }

  @ParameterizedTest
  @EnumSource
  void hotKeyOnBothSides(JoinForm form) {
    String hot = "SELECT IF(id % 2 = 0, 7, id) AS k, id AS %v FROM range(0, 500, 1, 8)";
    sides(hot, hot.replace("7, id)", "7, id % 300)"));
    set("spark.evenkeel.testing.minPieceRows", 20);
    balanced(form.on("l.k = r.k"));
    Run run = sameAsStock(form.on("l.k = r.k AND a > b + 100")).hasReasons(Reason.SKEW_SPLIT);
    assertThat(run.metric(EvenkeelHashJoin.class, "numSkewedSplits"))
        .isGreaterThanOrEqualTo(TestSpark.SLOTS);
  }

  @Test
  void reportsItsSplitsAsMetrics() {
    Run run = balanced(JoinForm.INNER.on("l.k = r.k"));
    long splits = run.metric(EvenkeelHashJoin.class, "numSkewedSplits");
    assertThat(run.metric(EvenkeelHashJoin.class, "numSkewedPartitions")).isOne();
    assertThat(splits).isEqualTo(8);
    long rowsRead =
        run.joinTaskLoads().stream().mapToLong(Long::longValue).sum() - run.rows().size();
    assertThat(run.metric(EvenkeelHashJoin.class, "numCopiedRows"))
        .isEqualTo(rowsRead - 8000 - 1000);
  }

  @Test
  void nullKeysOnBothSidesAreNeverCopied() {
    String nulls = "SELECT IF(id % 5 < 3, NULL, id) AS k, id AS %v FROM range(0, 6000, 1, 8)";
    sides(nulls, nulls);
    Run run = balanced(JoinForm.FULL.on("l.k = r.k"));
    assertThat(run.metric(EvenkeelHashJoin.class, "numCopiedRows")).isZero();
  }

  @Test
  void nullIsAnOrdinaryHotKeyUnderNullSafeEquality() {
    sides(WHALE.replace("7,", "NULL,"), "SELECT nullif(id, 5) AS k, id AS %v FROM range(1000)");
    balanced(JoinForm.LEFT.on("l.k <=> r.k"));
  }

  @Test
  void placeholderThatMatchesNothing() {
    sides(
        "SELECT IF(id % 2 = 0, '-1', concat('u', id % 900)) AS k, id AS %v FROM range(0, 8000, 1, 8)",
        "SELECT concat('u', id) AS k, id AS %v FROM range(1000)");
    balanced(JoinForm.LEFT.on("l.k = r.k"));
  }

  @Test
  void chainOfLeftJoinsOnColumnsLeftNull() {
    sides("SELECT id % 3000 AS k, id AS %v FROM range(0, 8000, 1, 8)", UNIQUE);
    Run run =
        balanced(
            "SELECT * FROM l LEFT JOIN r ON l.k = r.k LEFT JOIN p ON p.k = r.b LEFT JOIN p q ON q.k = -p.c");
    assertThat(run.reasons()).filteredOn(Reason.SKEW_SPLIT::equals).hasSize(2);
  }

  @Test
  void explosionOfAKeyTooRareOnOneSideForItsSketch() {
    sides(
        "SELECT IF(id % 20 = 0, 7, id) AS k, id AS %v FROM range(0, 20000, 1, 8)",
        "SELECT IF(id % 2500 = 0, 7, id + 100000) AS k, id AS %v FROM range(0, 200000, 1, 40)");
    balanced("SELECT count(*), sum(a * b) FROM l JOIN r ON l.k = r.k");
  }

  @Test
  void explosionOfEveryKeyThatSparkCoalescesIntoOneTask() {
    String repeated = "SELECT id % 100 AS k, id AS %v FROM range(0, 10000, 1, 2)";
    sides(repeated, repeated);
    sameAsStock("SELECT count(*), sum(a * b) FROM l JOIN r ON l.k = r.k").ranOnOurJoin().isEven();
    assertThat(stock.joinTaskLoads()).hasSize(1);
  }

  @Test
  void hotKeyFromOneMapTask() {
    sides(
        "SELECT IF(id < 1000, 7, id) AS k, id AS %v FROM range(0, 8000, 1, 8)",
        "SELECT id % 50 AS k, id AS %v FROM range(2000)");
    balanced(JoinForm.LEFT.on("l.k = r.k"));
  }

  @Test
  void identicalRowsFromOneMapTask() {
    String placeholders = "SELECT IF(id < 1000, 7, id) AS k FROM range(0, 2000, 1, 2)";
    sides(placeholders, placeholders);
    balanced("SELECT count(*) FROM l LEFT JOIN r ON l.k = r.k");
  }

  @Test
  void valuesThatARetryMayChangeAreNotSharedOutByContent() {
    sides(
        "SELECT IF(id < 4000, 7, id + 9000) AS k, rand(1) AS %v FROM range(0, 8000, 1, 2)",
        "SELECT id AS k FROM range(0, 1000, 1, 2)");
    sameAsStock("SELECT * FROM l JOIN r ON l.k = r.k").hasReasons(Reason.SKEW_INDIVISIBLE);
  }

  @Test
  void skewHiddenByThousandsOfPartitions() {
    set("spark.sql.shuffle.partitions", 4000);
    balanced(JoinForm.INNER.on("l.k = r.k"));
  }

  @Test
  void skewHiddenByCompression() {
    sides(
        "SELECT IF(id % 5 < 3, 7, id % 1000) AS k, IF(id % 5 < 3, '', sha2(CAST(id AS STRING), 512)) AS %v FROM range(0, 20000, 1, 8)",
        UNIQUE);
    set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "10k");
    balanced(JoinForm.INNER.on("l.k = r.k"));
  }

  @Test
  void manyModeratelyHotKeys() {
    sides(
        "SELECT IF(id % 5 < 4, id % 7, id % 1000) AS k, id AS %v FROM range(0, 16000, 1, 8)",
        UNIQUE.replace("(5,", "(0,"));
    Run run = balanced(JoinForm.INNER.on("l.k = r.k"));
    assertThat(run.metric(EvenkeelHashJoin.class, "numSkewedPartitions")).isGreaterThan(4);
  }

  @Test
  void oneSkewedColumnOfAWellSpreadKeyIsNoSkew() {
    sameAsStock(JoinForm.INNER.on("l.k = r.k AND a = b")).hasReasons(Reason.HASH_JOIN);
  }

  @Test
  void aggregateOnTheKeyShufflesOnlyThePartialResultsOfSplitKeys() {
    // The first is a hash aggregate, the second needs its input sorted, and the third is of
    // objects.
    for (String aggregates :
        List.of(
            "sum(a + b), count(*)", "max(concat(a, b))", "sort_array(collect_set((a + b) % 5))")) {
      Run run = balanced("SELECT l.k, " + aggregates + " FROM l JOIN r ON l.k = r.k GROUP BY l.k");
      assertThat(run.metric(EvenkeelMerge.class, "shuffleRecordsWritten")).isBetween(8L, 300L);
    }
    sameAsStock("SELECT l.k, count(DISTINCT (a + b) % 9) FROM l JOIN r ON l.k = r.k GROUP BY l.k")
        .hasReasons(Reason.SKEW_SPLIT);
  }

  @Test
  void severalJoinsOnOneKeySplitTogether() {
    Run run = balanced("SELECT * FROM l JOIN r ON l.k = r.k LEFT JOIN p ON l.k = p.k");
    run.hasReasons(Reason.SKEW_SPLIT, Reason.SKEW_SPLIT);
    assertThat(run.metric(EvenkeelHashJoin.class, "shuffleRecordsWritten")).isZero();
    balanced("SELECT * FROM r JOIN p ON r.k = p.k JOIN l ON l.k = r.k");
    balanced("SELECT * FROM r ANTI JOIN l ON l.k = r.k AND a > b FULL JOIN p ON r.k = p.k");
    balanced("SELECT * FROM r LEFT JOIN l ON l.k = r.k FULL JOIN p ON r.k = p.k AND a > c + 100");
    balanced(
        "SELECT * FROM (SELECT l.k, sum(a + b) AS s FROM l JOIN r ON l.k = r.k GROUP BY l.k) g JOIN l ON g.k = l.k");
  }

  @Test
  void tableJoinedToItsOwnAggregate() {
    Run run =
        balanced(
            "SELECT * FROM l JOIN (SELECT k, avg(a) AS mean FROM l GROUP BY k) g ON l.k = g.k");
    assertThat(run.metric(EvenkeelHashJoin.class, "shuffleRecordsWritten")).isBetween(1L, 60L);
  }

  @Test
  void sideThatIsAUnion() {
    balanced("SELECT * FROM (SELECT * FROM l UNION ALL SELECT * FROM p) u JOIN r ON u.k = r.k");
    balanced(
        "SELECT * FROM l JOIN (SELECT k, max(b) FROM r GROUP BY k UNION ALL SELECT k, min(c) FROM p GROUP BY k) u ON l.k = u.k");
    balanced(
        "SELECT a, b FROM l JOIN r ON l.k = r.k UNION ALL SELECT a, c FROM l JOIN p ON l.k = p.k");
  }

  @Test
  void sideThatIsCached() {
    spark.sql("CACHE TABLE cached AS SELECT /*+ REPARTITION(32, k) */ * FROM r");
    spark.sql("CACHE TABLE hot AS SELECT * FROM l");
    balanced("SELECT * FROM hot JOIN cached ON hot.k = cached.k");
    spark.catalog().clearCache();
  }

  @Test
  void sideThatIsBucketed() {
    spark
        .table("r")
        .write()
        .bucketBy(32, "k")
        .option("path", TestSpark.newDirectory().toString())
        .saveAsTable("buckets");
    try {
      Run run = balanced("SELECT * FROM l FULL JOIN buckets ON l.k = buckets.k");
      assertThat(run.plan().toString()).contains("Bucketed: true", "EvenkeelInput");
    } finally {
      spark.sql("DROP TABLE buckets");
    }
  }

  @Test
  void setOperationsWithManyDuplicatesOnTheRight() {
    balanced("SELECT k FROM r EXCEPT SELECT k FROM l");
    balanced("SELECT * FROM r WHERE b = 30 OR k IN (SELECT k FROM l)");
  }

  @Test
  void splitPartitionsAlsoSpill() {
    set("spark.evenkeel.testing.maxTableBytes", 1000);
    assertThat(balanced(JoinForm.FULL.on(CONDITION)).metric(EvenkeelHashJoin.class, "spillSize"))
        .isPositive();
  }

  @Test
  void piecesAreCapped() {
    set("spark.evenkeel.skewSplit.maxPieces", 6);
    Run run = sameAsStock(JoinForm.INNER.on("l.k = r.k"));
    assertThat(run.metric(EvenkeelHashJoin.class, "numSkewedSplits")).isBetween(2L, 6L);
  }
}
