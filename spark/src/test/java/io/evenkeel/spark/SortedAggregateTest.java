package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class SortedAggregateTest extends SqlTest {
  @BeforeEach
  void createViews() {
    set("spark.sql.shuffle.partitions", 8);
    view(
        "events",
        """
        SELECT id, IF(id % 5 < 3, 7, nullif(id % 90, 4)) AS k, IF(id % 17 = 0 OR id % 90 = 3, NULL, pmod(hash(id), 9000) - 500) AS v
        FROM range(0, 30000, 1, 4)
        """);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "median(v)",
        "percentile(v, array(0, 0.001, 0.3, 0.999, 1)), percentile(v, 0.75) + 1",
        "percentile(CASE v WHEN 1 THEN double('NaN') WHEN 2 THEN double('-inf') ELSE v / 7 END, array(0, 0.4, 1))",
        "percentile(CAST(v / 3 AS DECIMAL(30, 4)), 0.1)",
        "percentile_cont(0.37) WITHIN GROUP (ORDER BY v * 1000000000000003)",
        "median(float(v)) FILTER (WHERE id % 2 = 0)",
        "array_sort(collect_set(v))",
        "array_sort(collect_set(CAST(id / 2 AS DECIMAL(25, 1))))",
        "array_sort(collect_set(concat('v', v)))",
        "median(v), size(collect_set(v)), sum(CAST(id AS DECIMAL(20, 2))), avg(id), max(v / 2), count(v) FILTER (WHERE id > 99)"
      })
  void cutsAHotGroup(String calls) {
    sameAsStock("SELECT k, %s FROM events GROUP BY k".formatted(calls))
        .hasReasons(Reason.WINDOW_CUT);
    sameAsStock("SELECT %s FROM events".formatted(calls)).hasReasons(Reason.WINDOW_CUT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "percentile(v, %s)",
        "percentile(v div 2, %s), median(v div 2), array_sort(collect_set(v div 2))",
        "percentile(v * 1000000000000003, %s), avg(id)",
        "percentile(CAST(v / 3 AS DECIMAL(30, 4)), %s) FILTER (WHERE id %% 2 = 0)",
        "percentile(CASE v %% 50 WHEN 1 THEN double('NaN') WHEN 2 THEN double('-inf') ELSE v / 7 END, %s)"
      })
  void computesManyPercentagesForLargeAndSmallGroups(String template) {
    String calls = template.formatted(createPercentageArray(101));
    sameAsStock("SELECT k, %s FROM events GROUP BY k".formatted(calls))
        .hasReasons(Reason.WINDOW_CUT);
    sameAsStock(
            "SELECT id %% 997, %s FROM events WHERE id %% 997 > id div 40 GROUP BY 1"
                .formatted(calls))
        .hasReasons(Reason.WINDOW);
    sameAsStock("SELECT %s FROM events WHERE v * v = 2".formatted(calls)).hasReasons(Reason.WINDOW);
  }

  @Test
  void aggregatesOnlyTheValuesNextToEachPercentile() {
    Run run =
        sameAsStock(
            "SELECT percentile(id, %s), median(id) FROM events"
                .formatted(createPercentageArray(101)));
    assertThat(run.nodes(BaseAggregateExec.class))
        .isNotEmpty()
        .allMatch(aggregate -> aggregate.aggregateExpressions().size() == 1);
    assertThat(run.metric(FilterExec.class, "numOutputRows")).isBetween(101L, 202L);
  }

  /** From 1 down to 0, since the percentages need not be sorted. */
  private static String createPercentageArray(int size) {
    return IntStream.range(0, size)
        .mapToObj(index -> (size - 1.0 - index) / (size - 1) + "D")
        .collect(Collectors.joining(", ", "array(", ")"));
  }

  @Test
  void breaksTheTiesOfAModeAsAsked() {
    assumeTrue(TestSpark.isAtLeast("4.0"));
    sameAsStock(
            "SELECT k, mode(string(v), true), mode() WITHIN GROUP (ORDER BY string(v)), mode() WITHIN GROUP (ORDER BY string(v) DESC) FROM events GROUP BY k")
        .hasReasons(Reason.WINDOW_CUT);
  }

  @Test
  void mergesEqualValuesBeforeTheShuffle() {
    for (String calls : List.of("median(v % 3)", "median(v % 3), avg(id)")) {
      Run run =
          sameAsStock("SELECT k % 2, " + calls + " FROM events GROUP BY 1")
              .hasReasons(Reason.WINDOW);
      assertThat(run.shuffledRows()).isLessThan(100);
    }
  }

  @Test
  void aSmallSetKeepsSparksOrder() {
    assumeTrue(TestSpark.isAtLeast("4.0"));
    sameAsStock("SELECT id % 3000, collect_set(concat('v', v % 5)) FROM events GROUP BY 1")
        .hasReasons(Reason.WINDOW);
  }

  @Test
  void takesFloatKeysAndNoRows() {
    sameAsStock(
            "SELECT IF(k = 7, -0.0D, k - 8D) AS zero, string(k % 2), median(v) FROM events GROUP BY ALL")
        .hasReasons(Reason.WINDOW_CUT);
    sameAsStock("SELECT median(v), collect_set(v) FROM events WHERE v * v = 2")
        .hasReasons(Reason.WINDOW);
    sameAsStock("SELECT k, median(v) FROM events WHERE v * v = 2 GROUP BY k");
  }

  @Test
  void keepsAGroupWholeIfUserCodeGivesItsValues() {
    spark.udf().register("same", (UDF1<Long, Long>) value -> value, DataTypes.LongType);
    sameAsStock("SELECT median(same(id)) FROM events").hasReasons(Reason.SKEW_KEPT_FOR_RETRY);
  }

  @Test
  void feedsAJoinAndAFurtherAggregate() {
    sameAsStock(
            "SELECT count(*), sum(v - middle) FROM events JOIN (SELECT k, median(v) AS middle FROM events GROUP BY k) USING (k)")
        .hasReasons(Reason.WINDOW_CUT, Reason.SKEW_SPLIT);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "median(v), median(id)",
        "mode(k)",
        "size(collect_set(v)), count(*)",
        "percentile(v, 0.5, id % 3)",
        "percentile_disc(0.5) WITHIN GROUP (ORDER BY v)",
        "size(collect_set(v / 2))",
        "median(v), max(string(id))",
        "median(v), first(k)"
      })
  void leavesWhatDoesNotFollowFromOneColumnsOrder(String calls) {
    sameAsStock("SELECT k, %s FROM events GROUP BY k".formatted(calls))
        .hasReasons(Reason.AGGREGATE_NOT_BY_VALUE);
  }

  @Test
  void leavesASmallInputAndWhatIsSwitchedOff() {
    sameAsStock("SELECT median(id) FROM range(99)").hasReasons(Reason.FEW_ROWS);
    sameAsStock("SELECT size(collect_set(array(v))) FROM events")
        .hasReasons(Reason.UNSORTABLE_TYPE);
    set("spark.evenkeel.sortedAggregate.enabled", false);
    sameAsStock("SELECT median(v) FROM events").hasReasons(Reason.SWITCHED_OFF);
  }
}
