package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.columns.EvenkeelVectorPack;
import io.evenkeel.spark.filter.EvenkeelKeyFilter;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.Cost;
import org.apache.spark.sql.execution.adaptive.CostEvaluator;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KeyFilterTest extends SqlTest {
  private static final String JOIN =
      "SELECT count(*), sum(v * tag) FROM facts JOIN picked ON k = p";

  @BeforeEach
  void createViews() {
    view(
        "facts",
        "SELECT nullif(id % 5000, 0) AS k, id % 700 AS other, id AS v FROM range(0, 40000, 1, 4)");
    // Spark would infer a filter on the key from a tag that it can compute from the key.
    view("dims", "SELECT id div 50 + id % 50 * 100 AS p, id % 50 AS tag FROM range(0, 5000, 1, 2)");
    view("picked", "SELECT * FROM dims WHERE tag = 3");
  }

  private static long dropped(Run run) {
    return run.metric(EvenkeelKeyFilter.class, EvenkeelKeyFilter.DROPPED_ROWS);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void dropsUnmatchedRowsBeforeTheShuffle(boolean generatesCode) {
    set("spark.sql.codegen.wholeStage", generatesCode);
    set("spark.evenkeel.earlyAggregate.enabled", false);
    Run run = sameAsStock(JOIN).ranOnOurJoin();
    assertThat(run.savings()).containsExactly(Reason.KEY_FILTER);
    assertThat(run.events())
        .singleElement()
        .matches(event -> event.savings().equals(List.of("KEY_FILTER")));
    assertThat(dropped(run)).isGreaterThan(39_000);
    assertThat(run.shuffledRows()).isLessThan(1000);
  }

  @Test
  void testsAScansVectorsBeforeItsOtherColumnsAreCopied() {
    parquetView("stored", "SELECT *, string(other) AS text FROM facts");
    set("spark.sql.parquet.columnarReaderBatchSize", 9000);
    Run run =
        sameAsStock(
            "SELECT v, text FROM stored JOIN picked ON k = p JOIN (SELECT string(id) AS t FROM range(0, 99, 1, 2)) ON text = t");
    assertThat(run.nodes(EvenkeelVectorPack.class))
        .singleElement()
        .matches(pack -> pack.children().head() instanceof EvenkeelKeyFilter);
    assertThat(dropped(run)).isGreaterThan(39_000);
    assertThat(run.rows()).isNotEmpty();
  }

  @Test
  void hasASwitch() {
    set("spark.evenkeel.keyFilter.enabled", false);
    assertThat(sameAsStock(JOIN).nodes(EvenkeelKeyFilter.class)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "JOIN, true",
    "RIGHT JOIN, true",
    "SEMI JOIN, true",
    "LEFT JOIN, false",
    "FULL JOIN, false",
    "ANTI JOIN, false"
  })
  void sparesASideWhoseUnmatchedRowsCount(String join, boolean filters) {
    assertThat(dropped(sameAsStock("SELECT * FROM facts %s picked ON k = p".formatted(join))) > 0)
        .isEqualTo(filters);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "string(#)",
        "date_from_unix_date(int(#))",
        "timestamp_seconds(#)",
        "CAST(# AS DECIMAL(30, 2))",
        "smallint(#)",
        "xxhash64(#)",
        "IF(# = 303, -0.0D * other_sign, # * 0.5D + 1)",
        "named_struct('a', #, 'b', string(#))",
        "array(#)",
        "binary(string(#))",
        "collate(IF(other_sign > 0, concat('a', #), concat('A', #)), 'UTF8_LCASE')"
      })
  void takesAnyTypeOfKey(String key) {
    assumeTrue(TestSpark.isAtLeast("4.1") || !key.contains("collate"));
    parquetView(
        "l",
        "SELECT %s AS k, v FROM (SELECT *, -1 AS other_sign FROM facts)"
            .formatted(key.replace("#", "k")));
    parquetView(
        "r",
        "SELECT %s AS p FROM (SELECT *, 1 AS other_sign FROM picked)"
            .formatted(key.replace("#", "p")));
    Run run = sameAsStock("SELECT v FROM l JOIN r ON k = p");
    assertThat(run.rows()).hasSize(800);
    assertThat(run.shuffledRows()).isLessThan(4000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT v FROM facts JOIN (SELECT nullif(p, 303) AS p FROM picked) ON k <=> p",
        "SELECT v FROM facts JOIN picked ON k = p AND other % 2 + 2 = tag",
        "SELECT v FROM (SELECT k, v FROM facts UNION ALL SELECT other, v FROM facts) JOIN picked ON k = p",
        "SELECT * FROM (SELECT k, sum(v) AS total FROM facts GROUP BY k) JOIN picked ON k = p",
        "SELECT * FROM picked WHERE NOT EXISTS (SELECT 1 FROM facts WHERE k = p AND v > tag)",
        "SELECT v, n FROM facts JOIN (SELECT id AS n FROM range(0, 30000, 1, 2)) ON v = n JOIN picked ON k = p",
        "SELECT v, n FROM facts LEFT JOIN (SELECT id AS n FROM range(0, 30000, 1, 2)) ON k = n JOIN picked ON k = p",
        "SELECT /*+ BROADCAST(picked) */ v, n FROM facts JOIN (SELECT id AS n FROM range(0, 30000, 1, 2)) ON v = n JOIN picked ON k = p",
        "SELECT v FROM (SELECT other AS o FROM picked JOIN facts ON k = p WHERE v < 5000) JOIN (SELECT id AS v FROM range(0, 90000, 1, 2)) ON o = v"
      })
  void goesDownThroughOtherOperators(String query) {
    // Spark 4.3 drops half of the rows of the second query by itself.
    assertThat(dropped(sameAsStock(query))).isGreaterThan(15_000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM (SELECT * FROM facts ORDER BY v LIMIT 30000) JOIN picked ON k = p",
        "SELECT * FROM (SELECT k, rank() OVER (PARTITION BY other ORDER BY v) FROM facts) JOIN picked ON k = p",
        "SELECT * FROM (SELECT max(k) AS k, count(*) FROM facts GROUP BY v div 3) JOIN picked ON k = p",
        "SELECT * FROM (SELECT k, monotonically_increasing_id() FROM facts) JOIN picked ON k = p",
        "SELECT n FROM range(0, 30000, 1, 2) t(n) LEFT JOIN facts ON n = v JOIN picked ON coalesce(k, 303) = p",
        "SELECT * FROM (SELECT k, 10 div (k - 305) FROM facts ANTI JOIN range(0, 30000, 1, 2) t(n) ON k = n * 5) JOIN picked ON k = p"
      })
  void stopsAboveOperatorsThatWouldNotice(String query) {
    assertThat(sameAsStock(query).rows()).isNotEmpty();
  }

  @Test
  void neverReachesAnExchangeThatAnotherJoinShares() {
    Run run =
        sameAsStock(
            "SELECT v, tag FROM facts JOIN picked ON k = p UNION ALL SELECT v, tag FROM facts JOIN (SELECT * FROM dims WHERE tag = 4) ON k = p");
    assertThat(run.nodes(ReusedExchangeExec.class)).hasSize(1);
    assertThat(dropped(run)).isZero();
  }

  @Test
  void exchangesWithDifferentFiltersAreNotTakenForOne() {
    Run run =
        sameAsStock(
            "SELECT (%s), (%s)"
                .formatted(
                    "SELECT sum(v) FROM facts JOIN picked ON k = p",
                    "SELECT max(v) FROM facts JOIN (SELECT * FROM dims WHERE tag = 4) ON k = p"));
    assertThat(run.nodes(EvenkeelKeyFilter.class)).hasSize(2);
  }

  @Test
  void aRepeatedJoinSharesItsFilteredExchange() {
    Dataset<Row> join = spark.sql("SELECT v, tag FROM facts JOIN picked ON k = p");
    Run run = sameAsStock(() -> join.union(join));
    assertThat(run.nodes(ReusedExchangeExec.class)).hasSize(2);
    assertThat(run.shuffledRows()).isLessThan(1000);
  }

  @Test
  void isNotMadeFromKeysThatARetryMightChange() {
    Run run =
        sameAsStock(
            "SELECT v FROM facts JOIN (SELECT * FROM picked WHERE rand(1) < 2 * p) ON k = p");
    assertThat(run.nodes(EvenkeelKeyFilter.class)).isEmpty();
  }

  @Test
  void stopsTestingWhileItDropsLittle() {
    Run run =
        sameAsStock(
            "SELECT count(*) FROM range(0, 200000, 1, 2) JOIN (SELECT id AS p FROM range(0, 99, 1, 2)) ON id % 100 = p");
    assertThat(dropped(run)).isBetween(1L, 400L);
  }

  @Test
  void theQueryGoesOnWhenAqeKeepsItsFirstPlan() {
    set("spark.sql.adaptive.customCostEvaluatorClass", EverDearer.class.getName());
    Run run =
        sameAsStock(
            "SELECT v FROM (SELECT other AS o FROM picked JOIN facts ON k = p WHERE v < 5000) JOIN (SELECT id AS v FROM range(0, 90000, 1, 2)) ON o = v");
    assertThat(run.ranOnOurJoin().nodes(EvenkeelKeyFilter.class)).isEmpty();
  }

  @Test
  void aFailureOfTheFirstSideFailsTheQuery() {
    set("spark.sql.ansi.enabled", true);
    failsAsStock(
        "SELECT * FROM facts JOIN (SELECT * FROM picked WHERE 1 div (p - 303) < 5) ON k = p",
        "DIVIDE_BY_ZERO");
  }

  /** Makes AQE reject every new plan. */
  public static final class EverDearer implements CostEvaluator {
    private long cost;

    @Override
    public Cost evaluateCost(SparkPlan plan) {
      return new Price(cost++);
    }
  }

  private record Price(long value) implements Cost {
    @Override
    public int compare(Cost other) {
      return Long.compare(value, ((Price) other).value);
    }
  }
}
