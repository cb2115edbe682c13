package io.evenkeel.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.fix.NestedLoopRewrites;
import io.evenkeel.doctor.fix.Rewrites;
import io.evenkeel.doctor.fix.Salting;
import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.log.LogFinder;
import io.evenkeel.doctor.plan.ConditionShape;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.JoinType;
import io.evenkeel.doctor.run.QueryRun;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every rewrite, written from a real log, against the join that it replaces. The tables have NULLs,
 * repeated rows, a hot key without a partner, more salts than some keys have rows, and odd names.
 */
@Tag("slow")
class RewritesTest {
  private static final String ON_KEY = "ON a.k = b.`the ``key`";

  private static Clinic clinic;
  private static SparkSession spark;

  @BeforeAll
  static void start() {
    clinic = new Clinic(Map.of(SparkSettings.PARTITIONS, "2"));
    spark = clinic.session();
    Clinic.execute(
        spark,
        """
        CREATE TABLE a USING parquet PARTITIONED BY (part) AS
        SELECT CASE id % 8 WHEN 0 THEN NULL WHEN 1 THEN -1 WHEN 2 THEN id ELSE id % 3 END AS k,
               id % 40 AS v, id % 2 AS part FROM range(0, 400, 1, 1);
        CREATE TABLE b USING parquet AS
        SELECT int(CASE id % 8 WHEN 0 THEN NULL WHEN 1 THEN -2 WHEN 2 THEN id ELSE id % 2 END) AS `the ``key`,
               id % 30 AS v, id % 30 + id % 7 - 1 AS w FROM range(0, 90, 1, 1);
        """);
  }

  @AfterAll
  static void stop() {
    clinic.close();
  }

  @ParameterizedTest
  @CsvSource({
    "INNER, RIGHT",
    "LEFT_OUTER, LEFT",
    "LEFT_OUTER, RIGHT",
    "RIGHT_OUTER, LEFT",
    "FULL_OUTER, LEFT",
    "LEFT_ANTI, LEFT"
  })
  void salting(JoinType type, Side skewed) throws IOException {
    assertSameRows(
        type,
        ON_KEY,
        join ->
            new Salting(join, skewed, 64, Salting.Content.USED_COLUMNS)
                .fix(5, Optional.empty(), Map.of()));
  }

  @Test
  void saltingKeepsFiltersAndAFurtherCondition() throws IOException {
    assertSameRows(
        JoinType.LEFT_OUTER,
        ON_KEY + " AND a.v < b.w + 3 AND b.v > 4 WHERE part = 1 AND a.v >= 7",
        join -> {
          assertThat(Salting.isPossible(join, Side.RIGHT)).isFalse();
          return new Salting(join, Side.LEFT, 4, Salting.Content.WHOLE_ROW)
              .fix(5, Optional.empty(), Map.of());
        });
  }

  @Test
  void changingOneInput() throws IOException {
    assertSameRows(JoinType.LEFT_OUTER, ON_KEY, join -> Rewrites.spread(join, Side.LEFT, 3));
    assertSameRows(JoinType.LEFT_OUTER, ON_KEY, join -> Rewrites.filterByKeys(join, Side.RIGHT));
    assertSameRows(JoinType.LEFT_SEMI, ON_KEY + " AND a.v < b.v", Rewrites::distinctRight);
  }

  @ParameterizedTest
  @CsvSource({
    "LEFT_OUTER, ON a.k >= b.v AND a.k < b.w",
    "INNER, ON b.w BETWEEN a.k AND a.v",
    "LEFT_OUTER, ON a.k = b.v OR a.v = b.v",
    "INNER, ON a.k = b.v OR (a.v = b.w AND a.k < b.v) OR a.v = b.v"
  })
  void nestedLoops(JoinType type, String on) throws IOException {
    assertSameRows(
        type, on, join -> NestedLoopRewrites.of(join, ConditionShape.of(join)).orElseThrow());
  }

  @Test
  void aFilterThatThePlanBlursLeavesAHole() throws IOException {
    spark.sql("SELECT * FROM a JOIN b " + ON_KEY + " WHERE string(a.v) = '1'").collectAsList();

    assertThat(Rewrites.spread(lastJoin(), Side.LEFT, 3).sql()).contains("<your other filters>");
  }

  private static void assertSameRows(JoinType type, String on, Function<Join, Fix> rewrite)
      throws IOException {
    String columns = type.output().emitsAllPairs() ? "k, a.v, w, b.v" : "k, v";
    String expected =
        Clinic.checksum(spark, "SELECT %s FROM a %s b %s".formatted(columns, type.sql(), on));
    Fix fix = rewrite.apply(lastJoin());
    Clinic.execute(spark, fix.sql());
    String renamed = columns.replace("a.v", "v").replace("b.v", "v_right");

    assertThat(Clinic.checksum(spark, "SELECT %s FROM fixed_join".formatted(renamed)))
        .as(fix.sql())
        .isEqualTo(expected);
  }

  private static Join lastJoin() throws IOException {
    List<Query> queries = new ArrayList<>();
    LogFinder.find(clinic.logs()).get(0).replay(new Application(queries::add));
    return new QueryRun(queries.get(queries.size() - 1)).joins().get(0).join();
  }
}
