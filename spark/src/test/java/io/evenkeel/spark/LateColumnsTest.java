package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import io.evenkeel.testing.SqlTest;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A column that fails only on rows that a broadcast join drops fails neither in Spark nor with us.
 */
class LateColumnsTest extends SqlTest {
  private static final String DIVIDES = "10 div (id - 9000)";

  @BeforeEach
  void createViews() {
    set("spark.sql.ansi.enabled", true);
    set("spark.sql.autoBroadcastJoinThreshold", "10m");
    spark.udf().register("fussy", (UDF1<Long, Long>) id -> 1000 / (id - 9000), DataTypes.LongType);
    view("b", "SELECT id AS lo, id + 1 AS hi FROM range(0, 4000, 1, 1)");
  }

  private void streamWith(String column) {
    view("a", "SELECT id, %s AS q FROM range(0, 10000, 1, 2)".formatted(column));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        DIVIDES,
        "CAST(replace(string(id), '9000', 'n/a') AS INT)",
        "9223372036854766808 + id - 9223372036854766808",
        "array(1, 2)[CAST(id div 4500 AS INT)]",
        "fussy(id)"
      })
  void whateverMakesItFail(String column) {
    streamWith(column);
    sameAsStock("SELECT q FROM a JOIN b ON id BETWEEN lo AND hi").hasReasons(Reason.RANGE_JOIN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT q FROM a JOIN b ON id = lo OR id = hi",
        "SELECT q FROM a SEMI JOIN b ON id BETWEEN lo AND hi",
        "SELECT q FROM a ANTI JOIN b ON id BETWEEN lo + 6000 AND hi + 6000",
        "SELECT IF(lo IS NULL, 0, q) FROM (SELECT * FROM a LEFT JOIN b ON id BETWEEN lo AND hi) WHERE coalesce(lo, id) < 9000",
        "SELECT q FROM a JOIN b ON id BETWEEN lo AND hi JOIN (SELECT id AS n FROM range(0, 3000, 1, 1)) ON lo BETWEEN n AND n + 1",
        "SELECT /*+ BROADCAST(c) */ q + n FROM a JOIN (SELECT id AS n FROM range(0, 9500, 1, 1)) c ON id = n JOIN b ON id BETWEEN lo AND hi"
      })
  void whateverTheJoin(String query) {
    streamWith(DIVIDES);
    assertThat(sameAsStock(query).nodes(EvenkeelSearchJoin.class)).isNotEmpty();
  }

  @Test
  void inALargeNotIn() {
    streamWith(DIVIDES);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    sameAsStock(
            "SELECT q FROM a WHERE id NOT IN (SELECT nullif(id + 6000, 1) FROM range(0, 4000, 1, 2))")
        .hasReasons(Reason.NOT_IN_JOIN);
  }

  @Test
  void inAKeyedJoinThatWeTakeOver() {
    streamWith(DIVIDES);
    sameAsStock(
            "SELECT /*+ BROADCAST(b) */ sum(q) FROM a JOIN b ON id div 200 = lo div 200 AND id < lo")
        .hasReasons(Reason.BROADCAST_RANGE);
  }

  @Test
  void aColumnThatTheConditionReadsFailsAsInSpark() {
    streamWith(DIVIDES);
    failsAsStock(
        "SELECT count(*) FROM a LEFT JOIN b ON id BETWEEN lo AND hi AND q < lo", "DIVIDE_BY_ZERO");
  }

  @Test
  void itStillFailsOnARowThatMatches() {
    streamWith("10 div (id - 900)");
    failsAsStock("SELECT q FROM a JOIN b ON id BETWEEN lo AND hi", "DIVIDE_BY_ZERO");
  }
}
