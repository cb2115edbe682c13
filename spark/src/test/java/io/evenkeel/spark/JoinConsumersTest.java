package io.evenkeel.spark;

import static org.apache.spark.sql.functions.collect_list;
import static org.apache.spark.sql.functions.desc;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import java.util.function.Supplier;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The operators above a rewrite see the order and the input file that they see on stock Spark. */
class JoinConsumersTest extends SqlTest {
  private static final String WINDOW =
      "SELECT *, rank() OVER (PARTITION BY k ORDER BY t DESC) AS n FROM events";

  @BeforeEach
  void createViews() {
    view(
        "events",
        "SELECT IF(id % 10 < 8, 7, id % 400) AS k, (id * 7919 + 11) % 12007 AS t FROM range(0, 12000, 1, 6)");
    view("users", "SELECT id AS k FROM range(0, 500, 1, 2)");
  }

  @Test
  void aSortAboveAJoinReachesAnOrderDependentAggregate() {
    Supplier<Dataset<Row>> sorted =
        () -> spark.table("events").join(spark.table("users"), "k").sortWithinPartitions(desc("t"));
    sameAsStock(() -> sorted.get().dropDuplicates("k")).hasReasons(Reason.SKEW_KEPT_FOR_ORDER);
    sameAsStock(() -> sorted.get().groupBy("k").agg(collect_list("t")))
        .hasReasons(Reason.SKEW_KEPT_FOR_ORDER);
    sameAsStock(() -> sorted.get().groupBy("k").avg("t")).hasReasons(Reason.SKEW_SPLIT);
  }

  @Test
  void theOrderOfASplitWindowReachesTheAggregateOnItsKey() {
    sameAsStock("SELECT k, first(t), last(n), collect_list(t) FROM (" + WINDOW + ") GROUP BY k")
        .hasReasons(Reason.WINDOW_CUT);
  }

  @Test
  void theOrderOfAWindowReachesAnAggregateThroughAJoin() {
    String joined = " FROM (" + WINDOW + ") JOIN users USING (k) GROUP BY k";
    assertThat(sameAsStock("SELECT k, first(t), max(n)" + joined).reasons())
        .contains(Reason.ORDER_OBSERVED);
    sameAsStock("SELECT k, min(t), max(n)" + joined).ranOnOurJoin();
  }

  @ParameterizedTest
  @ValueSource(strings = {"e.t BETWEEN u.k AND u.k + 1", "e.t = u.k OR e.k = u.k + 100"})
  void theInputFileNameKeepsItsValue(String condition) {
    set("spark.sql.autoBroadcastJoinThreshold", "10k");
    parquetView("files", "SELECT * FROM events");
    String join = " FROM files e JOIN users u ON " + condition;
    Run run =
        sameAsStock("SELECT t, input_file_name()" + join).hasReasons(Reason.INPUT_FILE_OBSERVED);
    assertThat(run.rows()).isNotEmpty().allMatch(row -> row.contains(".parquet"));
    sameAsStock("SELECT t" + join).ranOnOurJoin();
  }

  @Test
  void aNestedLoopIsKeptOnlyUnderALimitThatStopsItEarly() {
    set("spark.sql.autoBroadcastJoinThreshold", "10k");
    String join = "SELECT t, u.k FROM events e JOIN users u ON e.k = u.k OR e.t = u.k";
    assertThat(sameAsStock(join + " LIMIT 10").hasReasons(Reason.UNDER_LIMIT).rows()).hasSize(10);
    sameAsStock(join + " LIMIT 1000000").hasReasons(Reason.OR_JOIN);
    sameAsStock(join + " ORDER BY t, u.k LIMIT 10").hasReasons(Reason.OR_JOIN);
  }
}
