package io.evenkeel.spark;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.spark_partition_id;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.api.java.function.MapPartitionsFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What Spark and its users may rely on still holds around our operators. */
class PromisesTest extends SqlTest {
  private static final String JOIN = "SELECT l.k, a, b FROM l JOIN r ON l.k = r.k";

  @BeforeEach
  void createViews() {
    view(
        "l",
        "SELECT IF(id % 5 < 3, 7, nullif(id % 1100, 9)) AS k, id AS a FROM range(0, 8000, 1, 8)");
    view("r", "SELECT id AS k, id * 3 AS b FROM range(0, 1000, 1, 4)");
  }

  @Test
  void aSortThatSparksJoinMadeRedundantStillHappens() {
    List<List<Row>> partitions = spark.sql(JOIN + " SORT BY k").javaRDD().glom().collect();
    assertThat(partitions).hasSizeGreaterThan(1);
    for (List<Row> rows : partitions) {
      assertThat(rows.stream().map(row -> row.getLong(0)).toList()).isSorted();
    }
    sameAsStock(JOIN + " SORT BY k").ranOnOurJoin();
  }

  @Test
  void sparksWindowOnTheKeyGetsEachKeyWholeAndInOrder() {
    sameAsStock("SELECT k, a, bit_xor(a) OVER (PARTITION BY k) FROM (" + JOIN + ")")
        .hasReasons(Reason.SKEW_KEPT_FOR_PARENT, Reason.WINDOW_FUNCTION);
  }

  @ParameterizedTest
  @ValueSource(strings = {JOIN, "SELECT k, rank() OVER (PARTITION BY k ORDER BY a) FROM l"})
  void aRepartitionThatSparkDropsStillKeepsEachKeyTogether(String query) {
    MapPartitionsFunction<Row, Long> keysOfPartition =
        rows -> {
          Set<Long> keys = new HashSet<>();
          rows.forEachRemaining(row -> keys.add(row.getAs("k")));
          return keys.iterator();
        };
    sameAsStock(() ->
            spark
                .sql(query)
                .repartition(col("k"))
                .mapPartitions(keysOfPartition, Encoders.LONG())
                .toDF())
        .hasReasons(Reason.SKEW_KEPT_FOR_REPARTITION);
    assertThat(
            sameAsStock(() ->
                    spark
                        .sql(query)
                        .repartition(5, col("k"))
                        .mapPartitions(keysOfPartition, Encoders.LONG())
                        .toDF())
                .reasons())
        .containsAnyOf(Reason.SKEW_SPLIT, Reason.WINDOW_CUT);
  }

  @Test
  void sparksOwnJoinAboveOursGetsMatchingPartitions() {
    sameAsStock("SELECT /*+ MERGE(t) */ * FROM (" + JOIN + ") j JOIN r t ON j.k = t.k")
        .hasReasons(Reason.HINTED, Reason.SKEW_KEPT_FOR_PARENT);
  }

  @Test
  void aUnionThatReliesOnItsInputsPartitioningIsRight() {
    sameAsStock(
            "SELECT k, count(*), sum(a + b) FROM ("
                + JOIN
                + " UNION ALL "
                + JOIN
                + " AND a > b) GROUP BY k")
        .ranOnOurJoin();
  }

  @Test
  void aRepartitionAfterTheJoinIsKept() {
    assertEachKeyInOnePartition(spark.sql(JOIN).repartition(col("k")));
    Dataset<Row> counted = spark.sql(JOIN).repartition(32, col("k"));
    assertEachKeyInOnePartition(counted);
    assertThat(counted.rdd().getNumPartitions()).isEqualTo(32);
  }

  @Test
  void aRepartitionBeforeTheJoinIsKeptWhereItCanBeSeen() {
    Dataset<Row> joined = spark.table("l").repartition(col("k")).join(spark.table("r"), "k");
    assertEachKeyInOnePartition(joined);
    Run.of(joined.select(spark_partition_id())).hasReasons(Reason.SKEW_KEPT_FOR_REPARTITION);
    sameAsStock(() -> joined.selectExpr("sum(a + b)")).hasReasons(Reason.SKEW_SPLIT);
  }

  @Test
  void aCachedJoinKeepsThePartitioningThatItReports() {
    spark.sql("CACHE TABLE joined AS " + JOIN);
    Run run = Run.of(spark.sql("SELECT k, sum(a + b) FROM joined GROUP BY k")).ranOnOurJoin();
    spark.catalog().clearCache();
    assertSameRows(
        run,
        withoutEvenkeel(
                () -> Run.of(spark.sql("SELECT k, sum(a + b) FROM (" + JOIN + ") GROUP BY k")))
            .rows());
  }

  @Test
  void anExchangeIsReused() {
    Run run = sameAsStock("SELECT * FROM r x JOIN r y ON x.b = y.b").ranOnOurJoin();
    assertThat(run.nodes(ReusedExchangeExec.class)).hasSize(1);
    assertThat(run.nodes(EvenkeelExchange.class)).hasSize(1);
  }

  @Test
  void ourExchangeReportsWhatSparksWould() {
    view(
        "r",
        "SELECT id AS k, repeat('x', CAST(id % 20 AS INT)) AS b, array(id) AS c FROM range(0, 1000, 1, 4)");
    Run run = sameAsStock("SELECT * FROM l FULL JOIN r ON l.k = r.k");
    for (String metric : List.of("dataSize", "shuffleRecordsWritten", "numPartitions")) {
      assertThat(run.metric(EvenkeelExchange.class, metric))
          .as(metric)
          .isEqualTo(stock.metric(ShuffleExchangeExec.class, metric));
    }
  }

  @Test
  void aqeMayStillTurnTheJoinIntoABroadcast() {
    set("spark.sql.adaptive.autoBroadcastJoinThreshold", "100k");
    set("spark.sql.adaptive.nonEmptyPartitionRatioForBroadcastJoin", 0);
    view("l", "SELECT nullif(id % 1100, 9) AS k, id AS a FROM range(0, 80000, 1, 8)");
    for (String setting : List.of("localShuffleReader.enabled", "coalescePartitions.enabled")) {
      for (boolean value : List.of(false, true)) {
        set("spark.sql.adaptive." + setting, value);
        Run run =
            sameAsStock("SELECT count(*), count(l.k), sum(a + b) FROM l LEFT JOIN r ON l.k = r.k")
                .hasReasons(Reason.BROADCAST);
        assertThat(run.nodes(EvenkeelExchange.class)).hasSize(2);
      }
    }
  }

  @Test
  void sparksForcedSplitDoesNotDisturbOurs() {
    set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "1k");
    set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1k");
    sameAsStock(JOIN).hasReasons(Reason.SKEW_SPLIT);
    set("spark.sql.adaptive.forceOptimizeSkewedJoin", true);
    sameAsStock("SELECT k, sum(a + b) FROM (" + JOIN + ") GROUP BY k")
        .hasReasons(Reason.SKEW_SPLIT);
  }

  @Test
  void aShuffleHashHintChoosesTheBuildSide() {
    Run run =
        sameAsStock("SELECT /*+ SHUFFLE_HASH(l) */ * FROM l JOIN r ON l.k = r.k").ranOnOurJoin();
    assertThat(run.nodes(EvenkeelHashJoin.class).get(0).layout().orElseThrow().tasks())
        .allMatch(task -> task.buildSide() == Side.LEFT);
  }

  @Test
  void tablesThatAreBucketedAndSortedAreLeftToSpark() {
    set("spark.sql.legacy.bucketedTableScan.outputOrdering", true);
    spark
        .table("r")
        .coalesce(1)
        .write()
        .bucketBy(4, "k")
        .sortBy("k")
        .option("path", TestSpark.newDirectory().toString())
        .saveAsTable("sorted");
    try {
      sameAsStock("SELECT * FROM sorted x JOIN sorted y ON x.k = y.k")
          .hasReasons(Reason.ALREADY_SORTED);
      set("spark.sql.legacy.bucketedTableScan.outputOrdering", false);
      assertThat(
              sameAsStock("SELECT * FROM sorted x JOIN sorted y ON x.k = y.k")
                  .ranOnOurJoin()
                  .nodes(EvenkeelExchange.class))
          .isEmpty();
    } finally {
      spark.sql("DROP TABLE sorted");
    }
  }

  @Test
  void aSplitJoinCanBeWritten() {
    String path = TestSpark.newDirectory().resolve("out").toString();
    spark.sql(JOIN).withColumn("part", col("a").mod(3)).write().partitionBy("part").parquet(path);
    assertSameRows(
        Run.of(spark.read().parquet(path).drop("part")),
        withoutEvenkeel(() -> Run.of(spark.sql(JOIN))).rows());
  }

  private static void assertEachKeyInOnePartition(Dataset<Row> rows) {
    List<Long> keys =
        rows.javaRDD().glom().collect().stream()
            .flatMap(partition -> partition.stream().map(row -> row.getLong(0)).distinct())
            .toList();
    assertThat(keys).isNotEmpty().doesNotHaveDuplicates();
  }
}
