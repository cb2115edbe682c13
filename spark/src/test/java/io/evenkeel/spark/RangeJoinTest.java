package io.evenkeel.spark;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import io.evenkeel.testing.JoinForm;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import io.evenkeel.testing.Warnings;
import java.util.List;
import org.apache.spark.sql.execution.RangeExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Range joins against Spark's own nested loop. */
@Tag("slow")
class RangeJoinTest extends SqlTest {
  /** Mostly short intervals, some long, endless, inverted or NULL, and a pile on one value. */
  private static final String AWKWARD =
      """
      SELECT id AS %1$s, id %% 3 AS %1$s_key, IF(id %% 50 = 1, NULL, start) AS %1$s_lo,
             CASE WHEN id %% 70 = 2 THEN NULL WHEN id %% 90 = 3 THEN 99999 WHEN id %% 20 = 4 THEN start - 30
                  ELSE start + CAST(pow(2, pmod(xxhash64(id, %2$d), 100) * pmod(hash(id, %2$d), 100) / 900) AS INT) END AS %1$s_hi
      FROM (SELECT id, IF(id %% 10 = 0, 500, pmod(xxhash64(%2$d, id), 9000) - 1000) AS start FROM range(0, %3$d, 1, 3))
      """;

  private static final String POINT_IN_INTERVAL = "a_lo BETWEEN b_lo AND b_hi";
  private static final String OVERLAP = "a_lo < b_hi AND a_hi >= b_lo";

  @BeforeEach
  void createViews() {
    view("l", AWKWARD.formatted("a", 1, 500));
    view("r", AWKWARD.formatted("b", 2, 400));
    set("spark.evenkeel.testing.minPieceRows", 100);
  }

  private Run searched(String query) {
    Run run = sameAsStock(query).hasReasons(Reason.RANGE_JOIN);
    assertThat(run.rows()).isNotEmpty();
    return run;
  }

  private static long rowsShuffled(Run run) {
    return run.metric(EvenkeelSearchJoin.class, "shuffleRecordsWritten");
  }

  @ParameterizedTest
  @EnumSource
  void joinsOnEachKindOfRange(JoinForm form) {
    for (String condition :
        List.of(
            POINT_IN_INTERVAL,
            OVERLAP + " AND (a + b) % 3 > 0",
            "NOT (b_lo + 60 <= a_lo) AND b_lo - 60 < a_lo",
            "a_lo > b_hi + 7000")) {
      searched(form.on(condition));
    }
  }

  @ParameterizedTest
  @EnumSource
  void aMuchLargerSideIsShuffledOnlyOnce(JoinForm form) {
    view("l", AWKWARD.formatted("a", 1, 2000));
    Run run = searched(form.on(OVERLAP + " AND (a + b) % 50 = 0"));
    assertThat(rowsShuffled(run)).isBetween(2400L, 3999L);
  }

  @ParameterizedTest
  @EnumSource
  void searchesWithinAKeyAndSpills(JoinForm form) {
    set("spark.evenkeel.testing.maxTableBytes", 5000);
    sameAsStock(form.on("a_key = b_key AND " + OVERLAP)).ranOnOurJoin();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CAST(%s AS INT)",
        "CASE %s %% 40 WHEN 0 THEN double('NaN') WHEN 1 THEN -0.0D WHEN 2 THEN 0.0D WHEN 3 THEN double('-inf') ELSE %<s / 7D END",
        "CAST(IF(%s %% 30 = 0, 'NaN', CAST(%<s / 3 AS STRING)) AS FLOAT)",
        "CAST(%s / 7 AS DECIMAL(12, 3))",
        "CAST(%s * 1e25BD / 7 AS DECIMAL(38, 5))",
        "IF(%s = 99999, DATE '9999-12-31', date_add(DATE '1970-01-01', CAST(%<s AS INT)))",
        "timestamp_seconds(%s)",
        "CASE WHEN %s > 7000 THEN 9223372036854775807 WHEN %<s < -800 THEN -9223372036854775808 ELSE %<s END",
        "concat('a long prefix that all share ', IF(%s %% 7 = 0, 'é', ''), %<s)",
        "concat(IF(%s %% 2 = 0, 'k', 'K'), %<s) COLLATE UTF8_LCASE",
        "concat(IF(%s %% 2 = 0, 'é', 'E'), %<s) COLLATE UNICODE_CI_AI",
        "concat(%s DIV 9, space(CAST(abs(%<s) %% 2 AS INT))) COLLATE UTF8_BINARY_RTRIM"
      })
  void ordersEachTypeAsSqlDoes(String conversion) {
    TestSpark.assumeCollationsOf(conversion);
    for (String side : List.of("a", "b")) {
      String view = side.equals("a") ? "l" : "r";
      view(
          view + "2",
          "SELECT %s, %s AS %s_lo, %s AS %s_hi FROM %s"
              .formatted(
                  side,
                  conversion.formatted(side + "_lo"),
                  side,
                  conversion.formatted(side + "_hi"),
                  side,
                  view));
    }
    sameAsStock(
            "SELECT a, b FROM l2 FULL JOIN r2 ON a_lo <= b_hi AND b_lo <= a_hi AND (a + b) % 4 = 0")
        .hasReasons(
            TestSpark.lacksCollationKeysFor(conversion) ? Reason.ALL_PAIRS : Reason.RANGE_JOIN);
  }

  @Test
  void joinsInequalitiesOfDifferentTypes() {
    searched(
        "SELECT * FROM l JOIN r ON CAST(a_lo AS INT) >= CAST(b_lo AS DECIMAL(9, 1)) AND concat(a_hi) < concat(b_hi) AND a % 9 = 0");
    searched(
        "SELECT * FROM l LEFT JOIN r ON a_lo / 2 >= b_lo AND timestamp_seconds(a_hi) < timestamp_seconds(b_hi) AND a % 9 = 0");
  }

  @ParameterizedTest
  @ValueSource(strings = {"CODEGEN_ONLY", "NO_CODEGEN"})
  void raisesOnlyTheErrorsThatSparkDoes(String codegen) {
    set("spark.sql.codegen.factoryMode", codegen);
    view(
        "r",
        "SELECT id AS b, IF(id = 5, 9223372036854775807, id * 20) AS t FROM range(0, 400, 1, 2)");
    // The end that overflows is never reached, as the first comparison is false for that row.
    searched(JoinForm.FULL.on("a_lo >= t AND a_lo <= t + 60"));
    failsAsStock(JoinForm.INNER.on("a_lo <= t + 60 AND a_lo >= t"), "ARITHMETIC_OVERFLOW");
    view("r", "SELECT id AS b, 10 DIV (id - 5) AS t FROM range(0, 400, 1, 2)");
    failsAsStock(JoinForm.LEFT.on("a_lo >= t"), "DIVIDE_BY_ZERO");
  }

  @Test
  void shufflesLargeSidesByCellAndCopiesNoRowOnTheWay() {
    assertThat(rowsShuffled(searched(JoinForm.LEFT.on(POINT_IN_INTERVAL))))
        .isBetween(1700L, 2 * 900L + 400);
  }

  @Test
  void broadcastsASmallSideAndDoesNotShuffleTheOther() {
    set("spark.sql.autoBroadcastJoinThreshold", "10k");
    view("l", "SELECT id AS a, id % 9000 AS a_lo FROM range(0, 20000, 1, 8)");
    for (JoinForm form : List.of(JoinForm.LEFT, JoinForm.ANTI)) {
      assertThat(rowsShuffled(searched(form.on(POINT_IN_INTERVAL + " AND b_hi < 5000"))))
          .isLessThanOrEqualTo(400);
    }
    searched(JoinForm.FULL.on(POINT_IN_INTERVAL + " AND b_hi < 5000"));
  }

  @Test
  void searchesAKeysRowsInABroadcast() {
    parquetView("l", "SELECT * FROM l");
    for (String key : List.of("a_key = b_key", "concat(a_key) = concat(b_key)")) {
      for (JoinForm form : List.of(JoinForm.INNER, JoinForm.LEFT, JoinForm.ANTI)) {
        sameAsStock(
                form.on(key + " AND " + OVERLAP).replace("SELECT", "SELECT /*+ BROADCAST(r) */"))
            .hasReasons(Reason.BROADCAST_RANGE);
      }
    }
  }

  @Test
  void balancesByOutputWhenPointsPileUp() {
    view("l", "SELECT id AS a, IF(id % 2 = 0, 500, id) AS t FROM range(0, 2000, 1, 4)");
    view("r", "SELECT id AS b, IF(id % 4 = 0, 499, id) AS lo FROM range(0, 2000, 1, 4)");
    searched("SELECT count(*), sum(a * b) FROM l JOIN r ON t BETWEEN lo AND lo + 2").isEven();
  }

  @Test
  void selfJoinWritesItsInputOnce() {
    view("l", "SELECT id AS a, id * 10 AS lo, id * 10 + id % 40 AS hi FROM range(0, 1000, 1, 4)");
    assertThat(
            rowsShuffled(
                searched("SELECT x.a, y.a FROM l x JOIN l y ON x.lo < y.hi AND y.lo < x.hi")))
        .isEqualTo(2000);
  }

  @Test
  void evaluatesItsInputsOnce() {
    searched(JoinForm.FULL.on(OVERLAP));
    Run run = Run.of(spark.sql(JoinForm.FULL.on(OVERLAP)));
    assertThat(run.metric(RangeExec.class, "numOutputRows")).isEqualTo(900);
  }

  @Test
  void joinsAnEmptySide() {
    view("r", "SELECT id AS b_lo, id + 1 AS b_hi FROM range(0, 900, 1, 2) WHERE id * id = 2");
    searched(JoinForm.FULL.on(OVERLAP));
  }

  @Test
  void sitsAboveAndBelowOtherJoins() {
    sameAsStock(
            "SELECT count(*), sum(hash(*)) FROM l JOIN l x USING (a) JOIN r ON x.a_lo BETWEEN b_lo AND b_hi JOIN r y ON y.b = r.b + l.a_key")
        .ranOnOurJoin();
  }

  @Test
  void acceptsTheRangeJoinHintAndObeysSparksOwn() {
    assertThat(
            Warnings.during(
                () -> searched("SELECT /*+ RANGE_JOIN(r, 60) */ * FROM l JOIN r ON " + OVERLAP)))
        .isEmpty();
    sameAsStock(() -> spark.table("l").hint("range_join", 60).join(spark.table("r"), expr(OVERLAP)))
        .hasReasons(Reason.RANGE_JOIN);
    sameAsStock("SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ * FROM l JOIN r ON " + OVERLAP)
        .hasReasons(Reason.HINTED);
    set("spark.evenkeel.rangeJoin.enabled", false);
    sameAsStock(JoinForm.INNER.on(OVERLAP)).hasReasons(Reason.SWITCHED_OFF);
  }
}
