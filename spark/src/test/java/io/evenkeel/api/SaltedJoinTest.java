package io.evenkeel.api;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.apache.spark.sql.functions.spark_partition_id;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.testing.TestSpark;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class SaltedJoinTest {
  private static SparkSession spark;

  /** Key 1 has 200 rows, NULL has 60, key 2 has 40, and keys 300 to 399 have one each. */
  private static Dataset<Row> facts;

  /** Two rows for key 1, and one each for NULL, 300 and 999. */
  private static Dataset<Row> names;

  @BeforeAll
  static void createTables() {
    spark = TestSpark.newSession();
    spark.conf().set("spark.evenkeel.mode", "off");
    spark.conf().set("spark.sql.adaptive.enabled", false);
    spark.conf().set("spark.sql.shuffle.partitions", 2);
    spark.udf().register("twice", (UDF1<Long, Long>) value -> 2 * value, DataTypes.LongType);
    facts =
        spark
            .range(0, 400, 1, 2)
            .selectExpr(
                "id",
                "CASE WHEN id < 200 THEN 1 WHEN id < 260 THEN NULL WHEN id < 300 THEN 2 ELSE id END"
                    + " AS k");
    facts.createOrReplaceTempView("facts");
    names =
        spark.sql(
            "SELECT * FROM VALUES (1, 10), (1, 150), (NULL, 5), (300, 7), (999, 9) AS t(k, n)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"inner", "left", "semi", "anti"})
  void spreadingTheLeftKeepsSchemaAndRows(String type) {
    assertSameWhenSalted(facts.join(names, "k", type), SaltedJoin::spreadLeft);
    Column on = facts.col("k").eqNullSafe(names.col("k")).and(expr("id > n"));
    assertSameWhenSalted(facts.join(names, on, type), SaltedJoin::spreadLeft);
  }

  @Test
  void thePlanShowsNoHashOfAHotKey() {
    long hash = spark.sql("SELECT xxhash64(1L)").first().getLong(0);
    Dataset<Row> salted = SaltedJoin.spreadLeft(facts.join(names, "k")).build();
    assertThat(salted.queryExecution().toString())
        .contains("evenkeel_salt")
        .doesNotContain(String.valueOf(hash));
  }

  @ParameterizedTest
  @ValueSource(strings = {"inner", "right"})
  void spreadingTheRightKeepsSchemaAndRows(String type) {
    assertSameWhenSalted(names.join(facts, "k", type), SaltedJoin::spreadRight);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          '01'                           | 1
          1.50                           | 1.5F
          double('-0.0')                 | 0D
          double('NaN')                  | float('NaN')
          array(double('-0.0'))          | array(0D)
          'Hot' COLLATE UTF8_LCASE       | 'hOT' COLLATE UTF8_LCASE
          struct('é' COLLATE UNICODE_AI) | struct('e' COLLATE UNICODE_AI)
          """)
  void sidesAgreeOnKeysThatAreEqualButNotIdentical(String leftKey, String rightKey) {
    TestSpark.assumeCollationsOf(leftKey);
    // The conditions keep the optimizer from folding the keys into constants.
    Dataset<Row> left = spark.range(40).selectExpr("id", "IF(id < 99, " + leftKey + ", NULL) k");
    Dataset<Row> right = spark.range(1).selectExpr("IF(id < 99, " + rightKey + ", NULL) k");
    if (TestSpark.lacksCollationKeysFor(leftKey)) {
      assertRefused(SaltedJoin.spreadLeft(left.join(right, "k")), "collated text");
    } else {
      assertThat(salted(left.join(right, "k"), SaltedJoin::spreadLeft).collectAsList()).hasSize(40);
    }
  }

  @Test
  void selfJoinOnTwoKeysWithMapsAndDuplicateNames() {
    Dataset<Row> wide =
        facts.selectExpr("k", "id % 50 > 0 AS j", "map(id, 1) m", "id AS `a.b`", "-id AS `a.b`");
    assertSameWhenSalted(
        wide.join(wide.where("m[0] = 1 OR m[1] = 1"), new String[] {"k", "j"}, "left"),
        join -> SaltedJoin.spreadLeft(join).saltColumns("A.b"));
  }

  @Test
  void columnsOfTheInputsStillResolve() {
    Dataset<Row> join = salted(facts.join(names, "k", "left"), SaltedJoin::spreadLeft);
    assertThat(join.where(names.col("k").isNotNull()).select(facts.col("id")).count())
        .isEqualTo(401);
  }

  @Test
  void raisesNoErrorOnAKeyThatThePlainJoinFiltersOut() {
    Dataset<Row> text = facts.selectExpr("id", "IF(id < 300, '1', 'oops') AS text");
    assertSameWhenSalted(text.join(names, expr("id < 300 AND text = k")), SaltedJoin::spreadLeft);
  }

  @Test
  void spreadsHotKeysAndNullOverTasks() {
    Dataset<Row> plain = facts.join(names, "k", "left");
    spark.conf().set("spark.sql.shuffle.partitions", 8);
    try {
      Dataset<Row> salted = salted(plain, SaltedJoin::spreadLeft);
      assertThat(rowsPerTask(plain, 1L)).containsExactly(400L);
      assertThat(rowsPerTask(salted, 1L)).hasSize(8).allMatch(rows -> rows <= 120);
      assertThat(rowsPerTask(salted, null)).hasSizeGreaterThan(5).allMatch(rows -> rows <= 20);
    } finally {
      spark.conf().set("spark.sql.shuffle.partitions", 2);
    }
  }

  @Test
  void copiesOnlyTheRowsOfHotKeys() {
    Dataset<Row> salted = SaltedJoin.spreadLeft(facts.join(names, "k")).salts(5).build();
    LogicalPlan plan = LogicalPlans.of(salted);
    while (!(plan instanceof Join join)) {
      plan = LogicalPlans.children(plan).get(0);
    }
    assertThat(rows(LogicalPlans.toDataset(spark, join.right()).groupBy("k", "n").count()))
        .containsExactly("[1,10,5]", "[1,150,5]", "[300,7,1]", "[999,9,1]", "[null,5,5]");
  }

  @Test
  void saltDoesNotDependOnArrivalOrder() {
    assertThat(tasksOfRows(facts.orderBy(col("id").desc()).coalesce(1)))
        .isEqualTo(tasksOfRows(facts));
  }

  @Test
  void leavesAJoinWithoutHotKeysAlone() {
    Dataset<Row> plain = facts.join(names, "k");
    assertThat(LogicalPlans.of(SaltedJoin.spreadLeft(plain).minShare(0.6).build()))
        .isEqualTo(LogicalPlans.of(plain));
  }

  @ParameterizedTest
  @ValueSource(strings = {"right", "full"})
  void refusesToCopyAPreservedRightSide(String type) {
    assertRefused(SaltedJoin.spreadLeft(facts.join(names, "k", type)), "spread the left side");
  }

  @ParameterizedTest
  @ValueSource(strings = {"left", "full", "semi", "anti"})
  void refusesToCopyAPreservedLeftSide(String type) {
    assertRefused(SaltedJoin.spreadRight(names.join(facts, "k", type)), "spread the right side");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, rand(1) v FROM facts",
        "SELECT k, twice(id) + 1 v FROM facts",
        "SELECT k, monotonically_increasing_id() v FROM facts",
        "SELECT k, sum(id / 3) v FROM facts GROUP BY k",
        "SELECT k, bigint(avg(id)) v FROM facts GROUP BY k",
        "SELECT k, first(id) v FROM facts GROUP BY k",
        "SELECT k, collect_list(id) v FROM facts GROUP BY k",
        "SELECT k, string(id) COLLATE UTF8_LCASE v FROM facts GROUP BY ALL",
        "SELECT k, row_number() OVER (ORDER BY k) v FROM facts",
        "SELECT k, count(*) v FROM facts WHERE rand(1) < 0.5 GROUP BY k",
        "SELECT k, id v FROM facts LIMIT 10",
        "SELECT k, id + (SELECT first(id) FROM facts) v FROM facts",
        "SELECT k, id v FROM facts UNION ALL SELECT k, twice(id) FROM facts",
        "WITH t AS (SELECT k, uuid() v FROM facts) SELECT * FROM t"
      })
  void refusesASaltThatARetryMayChange(String query) {
    TestSpark.assumeCollationsOf(query);
    SaltedJoin join = SaltedJoin.spreadLeft(spark.sql(query).join(names, "k"));
    assertRefused(join, "'k' is part of the join key; 'v' may change when a task is retried");
    assertRefused(join.saltColumns("v"), "'v' may change when a task is retried");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, id + 1 v, rand(1) r FROM facts WHERE id IN (SELECT id FROM facts)",
        "SELECT k, sum(id) v, first(id) r FROM facts GROUP BY k, id % 50",
        "SELECT k, id v, row_number() OVER (ORDER BY k) r FROM facts",
        "SELECT k, explode(array(id)) v, uuid() r FROM facts",
        "WITH t AS (SELECT DISTINCT k, id v FROM facts) SELECT * FROM t UNION ALL SELECT * FROM t"
      })
  void saltsByTheReproducibleColumnAlone(String query) {
    Dataset<Row> salted = SaltedJoin.spreadLeft(spark.sql(query).join(names, "k")).build();
    assertThat(LogicalPlans.of(salted).toString()).containsPattern("pmod\\(hash\\(v#\\w+, \\d+\\)");
  }

  @Test
  void acceptsAnyColumnAfterACheckpoint() {
    Dataset<Row> frozen = facts.selectExpr("k", "rand(1) v").localCheckpoint();
    assertSameWhenSalted(frozen.join(names, "k"), SaltedJoin::spreadLeft);
  }

  @Test
  void refusesUnfitSaltColumns() {
    SaltedJoin join = SaltedJoin.spreadLeft(facts.withColumn("m", expr("map()")).join(names, "k"));
    assertRefused(join.saltColumns("id", "m"), "'m' has a type that Spark does not hash");
    assertRefused(join.saltColumns("n"), "no column 'n', only [id, k, m]");
    assertRefused(
        SaltedJoin.spreadLeft(facts.dropDuplicates("k").join(names, "k")), "'id' may change");
  }

  @Test
  void refusesWhatIsNotABatchEquiJoin() {
    assertRefused(SaltedJoin.spreadLeft(facts.join(names, "k").limit(1)), "found GlobalLimit");
    assertRefused(SaltedJoin.spreadLeft(facts.crossJoin(names)), "without an equality");
    assertRefused(SaltedJoin.spreadLeft(facts.join(names, expr("id < n"))), "without an equality");
    assertRefused(SaltedJoin.spreadLeft(facts.join(names, expr("twice(id) = n"))), "free of UDFs");
    Dataset<Row> stream = spark.readStream().format("rate").load();
    assertRefused(SaltedJoin.spreadLeft(stream.join(names, expr("value = k"))), "streaming");
  }

  @Test
  void refusesNumbersOutOfRange() {
    SaltedJoin join = SaltedJoin.spreadLeft(facts.join(names, "k"));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> join.salts(1))
        .withMessageContaining("from 2 to 1024, but is 1");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> join.minShare(Double.NaN))
        .withMessageContaining("from 0.0001 to 1, but is NaN");
  }

  private static void assertSameWhenSalted(
      Dataset<Row> plain, Function<Dataset<Row>, SaltedJoin> spread) {
    Dataset<Row> salted = salted(plain, spread);
    assertThat(salted.schema()).isEqualTo(plain.schema());
    assertThat(rows(salted)).isNotEmpty().isEqualTo(rows(plain));
  }

  private static Dataset<Row> salted(
      Dataset<Row> plain, Function<Dataset<Row>, SaltedJoin> spread) {
    Dataset<Row> salted = spread.apply(plain).build();
    assertThat(salted.queryExecution().executedPlan().toString()).contains("evenkeel_salt");
    return salted;
  }

  private static void assertRefused(SaltedJoin join, String message) {
    Runnable build =
        () ->
            assertThatIllegalArgumentException()
                .isThrownBy(join::build)
                .withMessageContaining(message);
    assertThat(TestSpark.jobsStartedBy(spark, build)).isZero();
  }

  /** Filters on the driver, since Spark would push a filter on the key below the join. */
  private static Collection<Long> rowsPerTask(Dataset<Row> join, @Nullable Long key) {
    return join.select(col("k"), spark_partition_id()).collectAsList().stream()
        .filter(row -> Objects.equals(row.get(0), key))
        .collect(Collectors.groupingBy(row -> row.getInt(1), Collectors.counting()))
        .values();
  }

  private static List<String> tasksOfRows(Dataset<Row> input) {
    return rows(
        salted(input.join(names, "k"), SaltedJoin::spreadLeft)
            .select(col("id"), spark_partition_id()));
  }

  private static List<String> rows(Dataset<Row> dataset) {
    return dataset.collectAsList().stream().map(Row::toString).sorted().toList();
  }
}
