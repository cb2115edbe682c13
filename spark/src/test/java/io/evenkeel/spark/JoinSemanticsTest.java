package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.columns.EvenkeelVectorPack;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.testing.JoinForm;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class JoinSemanticsTest extends SqlTest {
  /** One column of every SQL type, from a column n that is sometimes NULL. */
  private static final List<String> EVERY_TYPE =
      List.of(
          "n % 2 = 0",
          "CAST(n % 100 - 50 AS TINYINT)",
          "CAST(-n AS SMALLINT)",
          "CAST(n AS INT)",
          "xxhash64(n) + n * 0",
          "CAST(CASE n % 4 WHEN 0 THEN '-0.0' WHEN 1 THEN 'NaN' ELSE CAST(n / 3 AS STRING) END AS FLOAT)",
          "CAST(CASE n % 4 WHEN 0 THEN '-0.0' WHEN 1 THEN '-Infinity' ELSE CAST(n / 3 AS STRING) END AS DOUBLE)",
          "CAST(n / 7 AS DECIMAL(9, 3))",
          "CAST(-n * 1e9 / 7 AS DECIMAL(18, 4))",
          "CAST(n * 1e20 / 7 AS DECIMAL(38, 10))",
          "repeat('ü', CAST(n % 40 AS INT))",
          "concat('Aa', n)" + (TestSpark.isAtLeast("4.0") ? " COLLATE UNICODE_CI" : ""),
          "CAST(concat('', n) AS BINARY)",
          "date_add(DATE '1500-01-01', CAST(n AS INT))",
          "timestamp_micros(n * 1000003)",
          "CAST(timestamp_micros(n) AS TIMESTAMP_NTZ)",
          "make_ym_interval(1, CAST(n AS INT))",
          "make_dt_interval(CAST(n AS INT), 1)",
          "make_interval(1, 2, 0, CAST(n AS INT))",
          "NULL",
          "IF(n % 5 = 0, NULL, array(n, NULL, -n))",
          "map(concat('k', coalesce(n, 0)), array(named_struct('x', n)))",
          "IF(n % 3 = 0, NULL, named_struct('a', n, 'b', named_struct('c', concat('', n), 'd', array(1.5))))",
          (TestSpark.isAtLeast("4.0") ? "parse_json" : "") + "(concat('{\"a\": [', n, ']}'))");

  @BeforeEach
  void createViews() {
    set("spark.sql.shuffle.partitions", 4);
    view(
        "l",
        "SELECT nullif(id % 40, 7) AS k, nullif(id % 3, 2) AS j, id AS a FROM range(0, 200, 1, 2)");
    view(
        "r",
        "SELECT nullif(id % 30 + 20, 25) AS k, nullif(id % 4, 3) AS j, id AS b FROM range(0, 150, 1, 2)");
  }

  @ParameterizedTest
  @EnumSource
  void joinsOnEachKindOfCondition(JoinForm form) {
    for (String condition :
        List.of(
            "l.k = r.k",
            "l.k = r.k AND l.j = r.j",
            "l.k <=> r.k AND l.j <=> r.j",
            "l.k + 1 = r.k AND a < b + l.j")) {
      Run run = sameAsStock(form.on(condition)).ranOnOurJoin();
      assertThat(run.nodes(EvenkeelExchange.class)).hasSize(2);
      assertThat(run.metric(EvenkeelHashJoin.class, "numOutputRows")).isEqualTo(run.rows().size());
    }
  }

  @ParameterizedTest
  @EnumSource
  void joinsWithoutGeneratedCode(JoinForm form) {
    set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    sameAsStock(form.on("l.k = r.k AND a % 3 < b % 4")).ranOnOurJoin();
  }

  @ParameterizedTest
  @EnumSource
  void spillsEveryJoinType(JoinForm form) {
    view("l", "SELECT nullif(id % 1500, 7) AS k, id AS a FROM range(0, 3000, 1, 3)");
    view("r", "SELECT id % 2000 + 500 AS k, id AS b FROM range(0, 3000, 1, 3)");
    set("spark.evenkeel.testing.maxTableBytes", 20_000);
    Run run = sameAsStock(form.on("l.k = r.k AND a % 3 != b % 5")).ranOnOurJoin();
    assertThat(run.metric(EvenkeelHashJoin.class, "spillSize")).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CODEGEN_ONLY", "NO_CODEGEN"})
  void carriesEveryType(String codegen) {
    set("spark.sql.codegen.factoryMode", codegen);
    view("l", everyType("l", 0));
    view("r", everyType("r", 30));
    sameAsStock(JoinForm.FULL.on("l.id = r.id")).ranOnOurJoin();
    sameAsStock(JoinForm.INNER.on("l.id % 9 = r.id % 9 AND " + anyColumnDiffers())).ranOnOurJoin();
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void takesEveryStoredTypeStraightFromVectors(String format) {
    set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED");
    view("l", everyType("l", 0));
    // No format gives vectors of calendar intervals, NULLs or variants, and ORC has no collations.
    Dataset<Row> rows = spark.table("l").drop("l18", "l19", "l23");
    String path = TestSpark.newDirectory().resolve("l").toString();
    (format.equals("orc") ? rows.drop("l11") : rows).write().format(format).save(path);
    spark.read().format(format).load(path).createOrReplaceTempView("l");
    set("spark.sql.parquet.columnarReaderBatchSize", 7);
    Run run = sameAsStock(JoinForm.INNER.on("l.l3 + 1 = r.k")).ranOnOurJoin();
    assertThat(run.nodes(EvenkeelVectorPack.class)).hasSize(1);
  }

  @Test
  void takesEachValueFromItsOwnRowGroupsDictionary() {
    set("parquet.block.size", 2000);
    set("spark.sql.parquet.columnarReaderBatchSize", 64);
    parquetView(
        "l",
        "SELECT id % 40 AS k, nullif(concat(id div 500, '-', hash(id) % 150), '3-7') AS text, id AS a FROM range(0, 9000, 1, 1)");
    Run run = sameAsStock("SELECT a, text, b FROM l JOIN r ON l.k = r.k");
    assertThat(run.nodes(EvenkeelVectorPack.class)).hasSize(1);
  }

  @Test
  void expandsADictionaryOfLargeValuesABitAtATime() {
    parquetView(
        "l",
        "SELECT nullif(id % 40, 22) AS k, IF(id % 9 = 0, NULL, repeat(concat(id % 2), 100000)) AS text, id AS a FROM range(0, 300, 1, 1)");
    Run run = sameAsStock("SELECT a, md5(concat(text, b)) FROM l JOIN r ON l.k = r.k");
    assertThat(run.metric(EvenkeelVectorPack.class, "numOutputRows")).isEqualTo(293);
  }

  @Test
  void carriesTimesAndGeometries() {
    assumeTrue(TestSpark.isAtLeast("4.1"));
    set("spark.sql.timeType.enabled", true);
    set("spark.sql.geospatial.enabled", true);
    view(
        "l",
        "SELECT id AS k, make_time(CAST(id AS INT), 2, 3.5) AS t,"
            + " st_geomfromwkb(unhex(concat('0101000000000000000000F03F00000000000000', 10 + id))) AS g FROM range(20)");
    sameAsStock("SELECT CAST(t AS STRING), hex(st_asbinary(g)), b FROM l JOIN r ON l.k = r.b")
        .ranOnOurJoin();
  }

  @Test
  void carriesRowsTooWideForWholeStageCodegen() {
    String columns =
        IntStream.range(0, 130)
            .mapToObj(i -> "concat(id, '-', " + i + ") AS c" + i)
            .collect(Collectors.joining(", "));
    view("l", "SELECT id % 40 AS k, " + columns + " FROM range(100)");
    sameAsStock(JoinForm.LEFT.on("l.k = r.k")).ranOnOurJoin();
  }

  @Test
  void carriesValuesOfManyMegabytes() {
    view("l", "SELECT id AS k, repeat(concat('x', id), 1500000) AS text FROM range(18, 26, 1, 2)");
    sameAsStock("SELECT l.k, md5(concat(text, b)) FROM l JOIN r ON l.k = r.k").ranOnOurJoin();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CAST(split('-0.0,0.0,NaN,1.5', ',')[CAST(id % 4 AS INT)] AS DOUBLE)",
        "array(CAST(CASE id % 3 WHEN 0 THEN '-0.0' WHEN 1 THEN '0.0' END AS FLOAT))",
        "named_struct('a', nullif(id % 3, 0), 'b', CAST(nullif(id % 2, 0) AS DECIMAL(30, 2)))",
        "CAST(id % 5 AS DECIMAL(38, 3))",
        "CAST(concat('', id % 5) AS BINARY)",
        "id % 2 = 0",
        "concat(IF(id % 2 = 0, 'k', 'K'), id % 3) COLLATE UTF8_LCASE",
        "concat(IF(id % 2 = 0, 'é', 'E'), id % 3) COLLATE UNICODE_CI_AI",
        "concat('k', id % 3, space(CAST(id % 2 AS INT))) COLLATE UTF8_BINARY_RTRIM",
        "array(named_struct('s', IF(id % 2 = 0, 'k', 'K') COLLATE UTF8_LCASE))"
      })
  void matchesKeysAsSqlDoes(String key) {
    assumeTrue(TestSpark.isAtLeast("4.1") || !key.contains("COLLATE"));
    view("l", "SELECT " + key + " AS k, id AS a FROM range(12)");
    view("r", "SELECT " + key + " AS k, id AS b FROM range(1, 10)");
    sameAsStock(JoinForm.FULL.on("l.k = r.k")).ranOnOurJoin();
    // Spark adds a collation key only where a bare column equals a bare column.
    sameAsStock(JoinForm.FULL.on("IF(a >= 0, l.k, NULL) <=> IF(b >= 0, r.k, NULL)")).ranOnOurJoin();
  }

  @Test
  void joinsKeysOfDifferentTypes() {
    sameAsStock(
            "SELECT * FROM l JOIN r ON CAST(l.k AS INT) = r.k AND CAST(l.j AS DECIMAL(5, 1)) = CAST(r.j AS DECIMAL(12, 3))")
        .ranOnOurJoin();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 201, 10_000})
  void worksAtAnyPartitionCount(int partitions) {
    set("spark.sql.shuffle.partitions", partitions);
    sameAsStock(JoinForm.FULL.on("l.k = r.k")).ranOnOurJoin();
  }

  @Test
  void joinsAnInputWithNoRowsOrNoPartitions() {
    set(
        "spark.sql.adaptive.optimizer.excludedRules",
        "org.apache.spark.sql.execution.adaptive.AQEPropagateEmptyRelation");
    sameAsStock("SELECT * FROM (SELECT * FROM l WHERE a * a = 2) l FULL JOIN r ON l.k = r.k")
        .ranOnOurJoin();
    spark
        .createDataFrame(spark.emptyDataFrame().javaRDD(), spark.table("l").schema())
        .createOrReplaceTempView("l");
    sameAsStock(JoinForm.FULL.on("l.k = r.k")).ranOnOurJoin();
  }

  @Test
  void evaluatesSubqueriesInKeysAndConditions() {
    Run run =
        sameAsStock(
            JoinForm.LEFT.on(
                "l.k = r.k + (SELECT max(id) FROM range(3)) AND a + b > (SELECT count(*) FROM l JOIN r ON a = b)"));
    assertThat(run.ranOnOurJoin().nodes(EvenkeelHashJoin.class)).hasSizeGreaterThanOrEqualTo(2);
  }

  @Test
  void raisesSparksErrorsAndNoOthers() {
    failsAsStock(JoinForm.INNER.on("l.k = r.k AND 1 / (l.k - r.k) > 0"), "DIVIDE_BY_ZERO");
    // The divisor is zero only for pairs whose keys differ.
    sameAsStock(JoinForm.FULL.on("l.k = r.k AND 1 / (1 + l.k - r.k) > 0")).ranOnOurJoin();
  }

  @Test
  void stopsAtALimit() {
    set("spark.evenkeel.testing.maxTableBytes", 1000);
    Run run =
        Run.of(spark.sql("SELECT a + b FROM (" + JoinForm.INNER.on("l.k = r.k") + " LIMIT 3)"))
            .ranOnOurJoin();
    assertThat(run.rows()).hasSize(3);
  }

  @Test
  void feedsOperatorsThatMultiplyOrBufferRows() {
    sameAsStock("SELECT a, explode(array(b, a, l.k)) FROM l JOIN r ON l.k = r.k").ranOnOurJoin();
    sameAsStock(
            "SELECT l.j, r.j, count(DISTINCT a), sum(b) FROM l JOIN r ON l.k = r.k GROUP BY CUBE (l.j, r.j)")
        .ranOnOurJoin();
    sameAsStock(
            "SELECT /*+ BROADCAST(t) */ * FROM l JOIN r ON l.k = r.k JOIN r t ON t.j = l.j JOIN l u ON u.a = t.b")
        .hasReasons(Reason.HASH_JOIN, Reason.BROADCAST_SPREAD, Reason.HASH_JOIN);
  }

  private static String everyType(String prefix, int firstId) {
    return IntStream.range(0, EVERY_TYPE.size())
        .mapToObj(i -> EVERY_TYPE.get(i) + " AS " + prefix + i)
        .collect(
            Collectors.joining(
                ", ",
                "SELECT id, ",
                " FROM (SELECT id, IF(id % 7 = 0, NULL, id) AS n FROM range("
                    + firstId
                    + ", "
                    + (firstId + 60)
                    + ", 1, 2))"));
  }

  /** A condition that reads every column of both sides. */
  private static String anyColumnDiffers() {
    return IntStream.range(0, EVERY_TYPE.size())
        .mapToObj(i -> "hash(CAST(l" + i + " AS STRING), CAST(r" + i + " AS STRING)) % 20 = 0")
        .collect(Collectors.joining(" OR ", "(", ")"));
  }
}
