package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.balance.EvenkeelMerge;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WindowTest extends SqlTest {
  private static final String RUNNING =
      "SELECT k, id, sum(v) OVER (PARTITION BY k ORDER BY t) AS total FROM events";

  @BeforeEach
  void createViews() {
    view(
        "events",
        "SELECT id, IF(id % 5 < 3, 7, id % 900) AS k, pmod(hash(id), 700) AS t, id % 11 AS v FROM range(0, 10000, 1, 8)");
    view("users", "SELECT id AS k, id % 3 AS tier FROM range(0, 900, 1, 2)");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        RUNNING,
        "SELECT id, avg(v) OVER (PARTITION BY nullif(k, 7)) FROM events",
        "SELECT id, row_number() OVER (ORDER BY t) FROM events",
        "SELECT id, row_number() OVER (ORDER BY monotonically_increasing_id()) FROM events",
        "SELECT id, row_number() OVER (ORDER BY NULL, 1 + 1) FROM events"
      })
  void cutsAHotPartitionEvenly(String query) {
    Run run = sameAsStock(query);
    assertThat(run.reasons()).isNotEmpty().containsOnly(Reason.WINDOW_CUT);
    run.isEven();
  }

  @Test
  void addsUpTheFloatsOfSeveralHotPartitionsInTurn() {
    sameAsStock(
            "SELECT id, sum(id / 7D) OVER (PARTITION BY IF(k = 7, id % 2 - 2, k) ORDER BY id) FROM events")
        .hasReasons(Reason.WINDOW_CUT);
  }

  @Test
  void cutsNothingWithoutAHotKey() {
    sameAsStock(RUNNING.replace("BY k", "BY id % 999")).hasReasons(Reason.WINDOW);
    assertThat(
            TestSpark.jobsStartedBy(
                spark, () -> spark.sql(RUNNING.replace("BY k", "BY id % 999")).collect()))
        .isEqualTo(2);
  }

  @Test
  void cutsEachOfSeveralWindowsOnOneKey() {
    sameAsStock(
            "SELECT id, row_number() OVER (PARTITION BY k ORDER BY t), lag(id) OVER (PARTITION BY k ORDER BY v DESC), max(t) OVER (PARTITION BY k) FROM events")
        .hasReasons(Reason.WINDOW_CUT, Reason.WINDOW_CUT, Reason.WINDOW_CUT)
        .isEven();
  }

  @Test
  void cutsTheWindowAboveASplitJoin() {
    sameAsStock(
            "SELECT id, rank() OVER (PARTITION BY k ORDER BY t + tier) FROM events JOIN users USING (k)")
        .hasReasons(Reason.WINDOW_CUT, Reason.SKEW_SPLIT)
        .isEven();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, max(total), count(*) FROM (" + RUNNING + ") GROUP BY k",
        "SELECT k, max(string(total)) FROM (" + RUNNING + ") GROUP BY k",
        "SELECT count(*), sum(n * id) FROM (SELECT id, ntile(7) OVER (ORDER BY t) AS n FROM events) WHERE n > 1"
      })
  void mergesOnlyPartialResultsForAnAggregateAbove(String query) {
    assertThat(sameAsStock(query).hasReasons(Reason.WINDOW_CUT).nodes(EvenkeelMerge.class))
        .hasSize(1);
  }

  @Test
  void keepsTheOrderOfAWindowWithoutPartitions() {
    Run run =
        sameAsStock("SELECT id, sum(v) OVER (ORDER BY t, id) FROM events ORDER BY t, id")
            .hasReasons(Reason.WINDOW_CUT);
    assertThat(run.rows()).isEqualTo(stock.rows());
  }

  @Test
  void tiesOfAShuffledInputGetOneOrderThatAllPiecesAgreeOn() {
    view(
        "numbered",
        "SELECT k, t, id, row_number() OVER w AS n, lag(id) OVER w AS earlier FROM (SELECT /*+ REPARTITION(5, id) */ k, t % 3 AS t, id FROM events) WINDOW w AS (PARTITION BY k ORDER BY t)");
    Run.of(spark.table("numbered")).hasReasons(Reason.WINDOW_CUT);
    Map<List<Long>, Row> byNumber = new HashMap<>();
    spark
        .table("numbered")
        .collectAsList()
        .forEach(row -> byNumber.put(List.of(row.getLong(0), (long) row.getInt(3)), row));
    assertThat(byNumber).hasSize(10_000);
    byNumber.forEach((place, row) -> {
      Row earlier = byNumber.get(List.of(place.get(0), place.get(1) - 1));
      assertThat(row.get(4)).isEqualTo(earlier == null ? null : earlier.get(2));
      assertThat(earlier == null ? 0 : earlier.getInt(1)).isLessThanOrEqualTo(row.getInt(1));
    });
  }

  @Test
  void aSkewedPartitionThatMustStayWholeSaysWhy() {
    sameAsStock("SELECT * FROM (" + RUNNING + ") JOIN users USING (k)")
        .hasReasons(Reason.SKEW_KEPT_FOR_PARENT, Reason.HASH_JOIN);
    Run.of(spark.sql(RUNNING + " LIMIT 3")).hasReasons(Reason.SKEW_KEPT_FOR_LIMIT);
    spark.udf().register("same", (UDF1<Long, Long>) value -> value, DataTypes.LongType);
    sameAsStock(RUNNING.replace("sum(v)", "sum(same(v))")).hasReasons(Reason.SKEW_KEPT_FOR_RETRY);
    sameAsStock(() ->
            spark
                .table("events")
                .orderBy("t", "id")
                .selectExpr("id", "row_number() OVER (ORDER BY k)"))
        .hasReasons(Reason.SKEW_KEPT_FOR_RETRY);
    set("spark.evenkeel.skewSplit.enabled", false);
    sameAsStock(RUNNING).hasReasons(Reason.SKEW_SWITCHED_OFF);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          WINDOW_FUNCTION | stddev(v) OVER (PARTITION BY id % 5000)
          ALREADY_SORTED  | sum(v) OVER (PARTITION BY id)
          WINDOW_FUNCTION | try_sum(v) OVER (PARTITION BY k)
          WINDOW_FUNCTION | nth_value(v, 2) OVER (PARTITION BY k ORDER BY id)
          WINDOW_FRAME    | sum(v) OVER (PARTITION BY t ORDER BY id RANGE 9 PRECEDING)
          WINDOW_FRAME    | sum(v) OVER (PARTITION BY t ORDER BY id ROWS BETWEEN 1 PRECEDING AND UNBOUNDED FOLLOWING)
          WINDOW_FRAME    | lag(v, 10001) OVER (PARTITION BY k ORDER BY id)
          UNSORTABLE_TYPE | rank() OVER (PARTITION BY k ORDER BY struct(t, v))
          UNSORTABLE_TYPE | max(array(v)) OVER (PARTITION BY k)
          """)
  void aWindowLeftToSparkSaysWhy(Reason reason, String call) {
    sameAsStock("SELECT id, " + call + " FROM events").hasReasons(reason);
  }

  @Test
  void leavesTheTopRowsOfEachKeyAndWhatIsSwitchedOff() {
    sameAsStock(
            "SELECT * FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY t) AS n FROM events) WHERE n < 3")
        .hasReasons(Reason.WINDOW_LIMITED);
    set("spark.evenkeel.mode", "observe");
    sameAsStock(RUNNING).hasReasons(Reason.WOULD_WINDOW);
    set("spark.evenkeel.window.enabled", false);
    sameAsStock(RUNNING).hasReasons(Reason.SWITCHED_OFF);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "ROWS BETWEEN 3 PRECEDING AND CURRENT ROW",
        "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"
      })
  void overflowsAsSparkDoes(String frame) {
    // The sum passes the limit at one row and is back within it at the next.
    view(
        "large",
        "SELECT id, CASE id WHEN 5000 THEN 9223372036854775807 WHEN 5001 THEN 9 WHEN 5002 THEN -9 ELSE 0 END AS v FROM events");
    String query = "SELECT id, sum(%s) OVER (ORDER BY id " + frame + ") FROM large";
    failsLikeStock(query.formatted("v"));
    failsLikeStock(query.formatted("make_ym_interval(0, IF(v > 9, 2147483647, int(v)))"));
    failsLikeStock(query.formatted("CAST(IF(v > 0, 9e37BD, 0) AS DECIMAL(38, 0))"));
    sameAsStock(query.formatted("CAST(v AS DECIMAL(19, 0))")).hasReasons(Reason.WINDOW_CUT);
    set("spark.sql.ansi.enabled", false);
    sameAsStock(query.formatted("v")).hasReasons(Reason.WINDOW_CUT);
    sameAsStock(query.formatted("CAST(IF(v > 0, 9e37BD, 0) AS DECIMAL(38, 0))"))
        .hasReasons(Reason.WINDOW_CUT);
  }

  @Test
  void raisesNoOverflowThatSparkDoesNotReach() {
    sameAsStock(
        "SELECT sum(IF(id > 20, 9223372036854775807, id)) OVER (ORDER BY id ROWS UNBOUNDED PRECEDING) FROM events LIMIT 5");
    // Each piece's own sum is beyond a long, and no running sum is.
    sameAsStock(
            "SELECT id, sum(CASE id WHEN 0 THEN -9223372036854775807 WHEN 5000 THEN 9223372036854775807 WHEN 5001 THEN 9223372036854775807 ELSE 0 END) OVER (ORDER BY id) FROM events")
        .hasReasons(Reason.WINDOW_CUT);
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF8_LCASE", "UNICODE_CI_AI"})
  void partitionsAndOrdersByCollation(String collation) {
    TestSpark.assumeCollationsOf("COLLATE");
    view(
        "names",
        "SELECT id, concat(IF(id %% 2 = 0, 'k', 'K'), k) COLLATE %1$s AS k, concat(IF(v > 4, 'e', 'E'), t) COLLATE %1$s AS t FROM events"
            .formatted(collation));
    sameAsStock(
            "SELECT id, dense_rank() OVER w, max(t) OVER w FROM names WINDOW w AS (PARTITION BY k ORDER BY t)")
        .hasReasons(TestSpark.isAtLeast("4.1") ? Reason.WINDOW_CUT : Reason.UNSORTABLE_TYPE);
  }

  @Test
  void takesAnEmptyInputAndAValueThatGoesToEveryRow() {
    sameAsStock(RUNNING + " WHERE v * v = 2");
    sameAsStock(
        "SELECT sum(length(text)) FROM (SELECT max(IF(id = 9, repeat('x', 1000000), '')) OVER () AS text FROM range(0, 5000, 1, 2) WHERE id % 5 = 4)");
  }
}
