package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class PartitionCountsTest extends SqlTest {
  private static final String PARTITIONS = "spark.sql.shuffle.partitions";
  private static final String PARALLELISM = "spark.default.parallelism";
  private static final String JOIN = "SELECT l.k, a, b FROM l JOIN r ON l.k = r.k";

  @BeforeEach
  void createViews() {
    spark.conf().unset(PARTITIONS);
    view("l", "SELECT id % 900 AS k, id AS a FROM range(0, 30000, 1, 4)");
    view("r", "SELECT id AS k, id * 3 AS b FROM range(0, 1000, 1, 2)");
  }

  private static List<Integer> counts(SparkPlan plan) {
    return Plans.acrossStages(plan)
        .filter(ShuffleExchangeLike.class::isInstance)
        .map(exchange -> exchange.outputPartitioning().numPartitions())
        .toList();
  }

  @Test
  void aSmallQueryGetsTwoPartitionsForEachSlot() {
    Run run = sameAsStock(JOIN);
    assertThat(counts(run.plan())).containsExactly(16, 16);
    assertThat(run.savings()).contains(Reason.PARTITIONS_CHOSEN);
    assertThat(run.metric(EvenkeelExchange.class, EvenkeelExchange.SAVED_BLOCKS))
        .isEqualTo(6 * 184);
  }

  @Test
  void parallelismThatRisesAfterPlanningGivesAsManyTasksAsOnSpark() {
    set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "100b");
    SparkConf conf = spark.sparkContext().conf();
    Run run;
    try {
      run =
          sameAsStock(() -> {
            conf.set(PARALLELISM, "2");
            Dataset<Row> query = spark.sql("SELECT * FROM l FULL JOIN r ON a = b");
            query.queryExecution().executedPlan();
            conf.set(PARALLELISM, "400");
            return query;
          });
    } finally {
      conf.set(PARALLELISM, String.valueOf(TestSpark.SLOTS));
    }
    assertThat(counts(run.ranOnOurJoin().plan())).containsExactly(200, 200);
    assertThat(run.joinTaskLoads()).hasSizeGreaterThanOrEqualTo(stock.joinTaskLoads().size());
  }

  @Test
  void aHugeQueryGetsMany() {
    view("l", "SELECT id AS k, id AS a FROM range(0, 400000000000, 1, 4)");
    assertThat(counts(spark.sql(JOIN).queryExecution().executedPlan()))
        .containsExactly(32768, 32768);
  }

  @ParameterizedTest
  @CsvSource({
    PARTITIONS + ", 200, 200",
    PARTITIONS + ", 7, 7",
    "spark.sql.adaptive.coalescePartitions.initialPartitionNum, 50, 50",
    "spark.evenkeel.autoPartitions.enabled, false, 200"
  })
  void theUsersNumberStands(String key, String value, int expected) {
    set(key, value);
    assertThat(counts(spark.sql(JOIN).queryExecution().executedPlan()))
        .containsExactly(expected, expected);
  }

  @Test
  void stagesThatStartAtDifferentTimesStayLinedUp() {
    Run run =
        sameAsStock(
            "SELECT l.k, sum(a + b + n) FROM l JOIN r ON l.k = r.k JOIN (SELECT id AS k, count(*) AS n FROM range(0, 90, 1, 2) WHERE id % 2 = 0 GROUP BY id + 0, id) g ON l.k = g.k GROUP BY l.k");
    assertThat(counts(run.plan())).hasSameSizeAs(counts(stock.plan())).containsOnly(16);
    assertThat(run.savings()).contains(Reason.KEY_FILTER);
  }

  @Test
  void aRepartitionKeepsItsNumber() {
    assertThat(spark.sql(JOIN).repartition(200, functions.col("k")).rdd().getNumPartitions())
        .isEqualTo(200);
    Run run = sameAsStock("SELECT /*+ REPARTITION(k) */ * FROM l");
    assertThat(counts(run.plan())).containsExactly(200);
    sameAsStock("SELECT * FROM (SELECT /*+ REPARTITION(k) */ * FROM l) l JOIN r USING (k)")
        .ranOnOurJoin();
  }

  @ParameterizedTest
  @ValueSource(strings = {"REPARTITION_BY_RANGE(1, k)", "REPARTITION(3, a)", "REPARTITION(200, k)"})
  void plansAnExchangeAboveAJoinWithARepartitionedSide(String hint) {
    sameAsStock(
            "SELECT a %% 7, sum(b) FROM (SELECT /*+ %s */ * FROM l) l JOIN r USING (k) GROUP BY 1"
                .formatted(hint))
        .ranOnOurJoin();
  }

  @Test
  void anInputThatMayGrowGetsNoFewerThanSparksDefault() {
    view("l", "SELECT explode(sequence(0, id)) AS k, id AS a FROM range(0, 30, 1, 1)");
    assertThat(counts(sameAsStock(JOIN).plan())).containsOnly(200);
  }
}
