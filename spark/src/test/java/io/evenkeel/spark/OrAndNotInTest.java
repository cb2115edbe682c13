package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.JoinForm;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.execution.RangeExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class OrAndNotInTest extends SqlTest {
  @BeforeEach
  void createViews() {
    set("spark.sql.shuffle.partitions", 8);
    // With whole duplicate rows, rows where x = y, NULLs, and a hot key.
    view(
        "l",
        "SELECT nullif(id % 200, 3) AS x, nullif(IF(id % 3 = 0, 7, id * id % 200), 4) AS y FROM range(0, 600, 1, 3)");
    view(
        "r",
        "SELECT nullif(id % 150 * 2 - 1, 9) AS k, nullif(id % 5, 1) AS j FROM range(0, 400, 1, 3)");
  }

  @ParameterizedTest
  @EnumSource
  void joinsOnAnOr(JoinForm form) {
    for (String condition :
        List.of(
            "x = k OR y = k",
            "(x = k AND y % 5 = j OR y <=> j OR x + 1 = k AND y > j) AND x != k + 2")) {
      Run run = sameAsStock(form.on(condition)).hasReasons(Reason.OR_JOIN);
      assertThat(run.metric(RangeExec.class, "numOutputRows"))
          .as("inputs are evaluated once")
          .isEqualTo(1000);
    }
  }

  @Test
  void joinsOnAnInListAndOnKeysThatDifferInBytes() {
    sameAsStock(JoinForm.LEFT.on("k IN (x, y)")).hasReasons(Reason.OR_JOIN);
    String condition =
        "-0.0D * x = 0.0D * k AND y = j OR concat('k', x) COLLATE UTF8_LCASE = concat('K', k)";
    TestSpark.assumeCollationsOf(condition);
    sameAsStock(JoinForm.LEFT.on(condition))
        .hasReasons(TestSpark.lacksCollationKeysFor(condition) ? Reason.ALL_PAIRS : Reason.OR_JOIN);
  }

  @Test
  void leavesAnOrWithAnAlternativeThatHasNoKey() {
    sameAsStock(JoinForm.INNER.on("x = k OR y * j = 12")).hasReasons(Reason.ALL_PAIRS);
  }

  @ParameterizedTest
  @CsvSource({"true, CODEGEN_ONLY", "false, CODEGEN_ONLY", "false, NO_CODEGEN"})
  void raisesOnlyTheErrorsThatSparkDoes(boolean wholeStage, String codegen) {
    set("spark.sql.codegen.wholeStage", wholeStage);
    set("spark.sql.codegen.factoryMode", codegen);
    // Where x is 0, the key that would fail is never reached.
    sameAsStock(JoinForm.LEFT.on("x = k OR x != 0 AND 100 DIV coalesce(x, 1) = j"))
        .hasReasons(Reason.OR_JOIN);
    failsAsStock(JoinForm.LEFT.on("x = k OR 100 DIV x = j"), "DIVIDE_BY_ZERO");
  }

  @Test
  void notInFollowsSqlsNullRules() {
    String notIn = "SELECT * FROM l WHERE x NOT IN (SELECT k FROM r WHERE %s)";
    assertThat(sameAsStock(notIn.replace("%s", "true")).hasReasons(Reason.NOT_IN_JOIN).rows())
        .isEmpty();
    assertThat(sameAsStock(notIn.replace("%s", "k + 0 > 0")).hasReasons(Reason.NOT_IN_JOIN).rows())
        .hasSize(303);
    assertThat(sameAsStock(notIn.replace("%s", "k * k = 2")).hasReasons(Reason.NOT_IN_JOIN).rows())
        .hasSize(600);
  }

  @Test
  void notInOverSeveralColumnsOrWithACorrelatedCondition() {
    assertThat(
            sameAsStock("SELECT * FROM l WHERE (x, y) NOT IN (SELECT k, j FROM r)")
                .hasReasons(Reason.NOT_IN_JOIN)
                .rows())
        .isNotEmpty();
    assertThat(
            sameAsStock("SELECT * FROM l WHERE x NOT IN (SELECT k FROM r WHERE j > y)")
                .hasReasons(Reason.NOT_IN_JOIN)
                .rows())
        .isNotEmpty();
  }

  @Test
  void notInOnFloatsGivesSparksAnswerForNegativeZero() {
    sameAsStock("SELECT * FROM l WHERE x * 0.0D NOT IN (SELECT k * -0.0D FROM r WHERE k > 0)")
        .hasReasons(Reason.KEY_TYPE);
  }

  @Test
  void notInOverASmallSubqueryStaysABroadcast() {
    set("spark.sql.autoBroadcastJoinThreshold", "1m");
    sameAsStock("SELECT * FROM l WHERE x NOT IN (SELECT k FROM r WHERE k + 0 > 0)")
        .hasReasons(Reason.BROADCAST);
  }

  @Test
  void eachHasASwitch() {
    set("spark.evenkeel.orJoin.enabled", false);
    set("spark.evenkeel.notInJoin.enabled", false);
    sameAsStock(JoinForm.INNER.on("x = k OR y = k")).hasReasons(Reason.SWITCHED_OFF);
    sameAsStock("SELECT * FROM l WHERE x NOT IN (SELECT k FROM r WHERE k + 0 > 0)")
        .hasReasons(Reason.SWITCHED_OFF);
  }
}
