package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.spark.aggregate.EvenkeelAggregate;
import io.evenkeel.spark.aggregate.EvenkeelSort;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import java.util.List;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FusedAggregateTest extends SqlTest {
  private static final String JOINED = " FROM facts JOIN dims ON k = p ";

  @BeforeEach
  void createViews() {
    view(
        "facts",
        "SELECT IF(id % 3 = 0, 7, id % 900) AS k, id AS v, nullif(hex(hash(id % 6000)), hex(hash(5L))) AS s,"
            + " CAST(nullif(id % 97, 3) / 7 AS DECIMAL(10, 2)) AS amount FROM range(0, 20000, 1, 4)");
    view(
        "dims",
        "SELECT id AS p, nullif(id % 11, 0) AS tag, concat('n', id) AS name FROM range(0, 800, 1, 2)");
  }

  private Run fused(String query) {
    Run run = sameAsStock(query);
    assertThat(run.nodes(EvenkeelAggregate.class)).as("%s", run.plan()).isNotEmpty();
    assertThat(run.nodes(SortAggregateExec.class)).isEmpty();
    return run;
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT p, max(name), sum(amount * tag), min(s), count(s), avg(amount) # GROUP BY p",
        "SELECT tag, max(s), min(binary(s)), bit_xor(v), count(*) + 1 # GROUP BY tag",
        "SELECT s, tag, max(name) # GROUP BY s, tag",
        "SELECT amount * 1234567890123BD AS big, max(s) # GROUP BY 1",
        "SELECT tag, max(struct(s, v, array(name))), min_by(s, v), max_by(array(s), v) # GROUP BY tag",
        "SELECT tag, max(s) FILTER (WHERE v % 2 = 0), sum(9 div (v % 2)) FILTER (WHERE v % 2 = 1) # GROUP BY tag",
        "SELECT p, first(name), last(name) # GROUP BY p HAVING max(s) > 'E'",
        "SELECT tag, max(s), count(DISTINCT k) # GROUP BY tag",
        "SELECT tag, k % 2, max(s) # GROUP BY ROLLUP(tag, k % 2)",
        "SELECT p, max(s) # WHERE v + tag < 0 GROUP BY p",
        "SELECT m, id FROM (SELECT p, max(s) AS m # GROUP BY p) JOIN range(500) ON p = id",
        "SELECT /*+ BROADCAST(t) */ m, id FROM (SELECT p, max(s) AS m # GROUP BY p) JOIN range(9) t ON p % 3 = id % 3"
      })
  void givesSparksRows(String query) {
    fused(query.replace("#", JOINED));
  }

  @ParameterizedTest
  @CsvSource({"spark.sql.codegen.wholeStage, false", "spark.evenkeel.skewSplit.enabled, false"})
  void alsoWithout(String setting, String value) {
    set(setting, value);
    Run run = fused("SELECT p, max(s), sum(v * tag)" + JOINED + "GROUP BY p");
    assertThat(run.metric(EvenkeelAggregate.class, "numOutputRows")).isGreaterThan(1000);
  }

  @Test
  void aNullResultHoldsNothingOfTheGroupBefore() {
    String query =
        "SELECT p, sentences(max(IF(p % 2 = 0, concat(s, name), NULL)))" + JOINED + "GROUP BY p";
    assertThat(sameAsStock(query).nodes(EvenkeelAggregate.class)).isNotEmpty();
  }

  @Test
  void itsSortSpills() {
    set("spark.evenkeel.testing.maxTableBytes", 20_000);
    set("spark.evenkeel.skewSplit.enabled", false);
    Run run = fused("SELECT tag, max(concat(s, name, v))" + JOINED + "GROUP BY tag");
    assertThat(run.metric(EvenkeelSort.class, "spillSize")).isPositive();
  }

  @Test
  void aLimitTakesOnlyWholeGroups() {
    String query = "SELECT p, max(concat(s, name)), count(*)" + JOINED + "GROUP BY p";
    List<String> all = fused(query).rows();
    assertThat(Run.rowsOf(spark.sql(query + " LIMIT 5").filter("p >= 0")))
        .hasSize(5)
        .isSubsetOf(all);
  }

  @Test
  void aDecimalSumOverflowsAsInSpark() {
    String query =
        "SELECT p, max(s), sum(CAST(9e37 AS DECIMAL(38, 0)) - v - tag)" + JOINED + "GROUP BY p";
    set("spark.sql.ansi.enabled", true);
    // Spark names the overflow of a sum in one step otherwise than that of a partial sum. From 4.3
    // on it takes one step where it can, which a group that is split cannot.
    set("spark.sql.execution.combineAdjacentAggregation", false);
    failsLikeStock(query);
    set("spark.sql.ansi.enabled", false);
    fused(query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, max(s) FROM facts GROUP BY k",
        "SELECT (tag - 5) * 0D AS zero, max(s) # GROUP BY 1"
      })
  void leavesToSpark(String query) {
    assertThat(sameAsStock(query.replace("#", JOINED)).nodes(EvenkeelAggregate.class)).isEmpty();
  }

  @Test
  void aChoiceByOrderIsNotTakenToRepeatItself() {
    String query = "SELECT p, %s(name)" + JOINED + "GROUP BY p";
    set("spark.evenkeel.earlyAggregate.enabled", false);
    assertThat(fused(query.formatted("max")).nodes(EvenkeelAggregate.class))
        .allMatch(Lineage::isReproducible);
    assertThat(fused(query.formatted("first")).nodes(EvenkeelAggregate.class))
        .noneMatch(Lineage::isReproducible);
  }
}
