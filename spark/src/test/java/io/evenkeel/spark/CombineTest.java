package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CombineTest extends SqlTest {
  @BeforeEach
  void createViews() {
    set("spark.sql.ansi.enabled", true);
    set("spark.evenkeel.keyFilter.enabled", false);
    view(
        "events",
        """
        SELECT nullif(id % 300, 5) AS k, nullif(id % 11, 3) AS n, CAST(id % 997 / 100 AS DECIMAL(6, 2)) AS amount,
               CAST(id % 100 AS TINYINT) AS tiny, nullif(hex(hash(id)), 'A') AS url, id * 0.5D AS score, id % 2 AS flag
        FROM range(0, 30000, 1, 3)\
        """);
    view(
        "users",
        "SELECT id % 250 + 100 AS u, CAST(id % 7 AS INT) AS country, string(id) AS name FROM range(0, 400, 1, 2)");
  }

  private static long merged(Run run) {
    return run.metric(EvenkeelExchange.class, EvenkeelExchange.MERGED_ROWS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT * FROM users SEMI JOIN events ON u = k",
        "SELECT * FROM users ANTI JOIN events ON u = k",
        "SELECT * FROM users ANTI JOIN events ON u = k AND flag > country",
        "SELECT * FROM users WHERE country = 1 OR u IN (SELECT k FROM events)",
        "SELECT u FROM users EXCEPT SELECT k FROM events"
      })
  void theRightOfASemiOrAntiJoinLosesItsDuplicates(String query) {
    Run run = sameAsStock(query).ranOnOurJoin();
    assertThat(run.savings()).contains(Reason.DEDUPLICATED);
    assertThat(merged(run)).isGreaterThan(28_000);
    set("spark.evenkeel.deduplicate.enabled", false);
    assertThat(sameAsStock(query).savings()).doesNotContain(Reason.DEDUPLICATED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT country, sum(amount), max(url), min(n), max(name) FROM events JOIN users ON k = u GROUP BY country",
        "SELECT u, sum(amount * country) FROM events JOIN users ON k = u GROUP BY u",
        "SELECT count(*), count(n), sum(n), min(n), max(n) FROM events JOIN users ON k = u",
        "SELECT country, flag, count(*) FILTER (WHERE name < '2') + 1 FROM events LEFT JOIN users ON k = u GROUP BY 1, 2",
        "SELECT u, count(n), sum(amount) FROM users LEFT JOIN events ON k = u GROUP BY u",
        "SELECT country, sum(n) FROM events FULL JOIN users ON k = u AND flag < country GROUP BY country",
        "SELECT count(*), sum(n) FROM events ANTI JOIN users ON k = u",
        "SELECT count(*), sum(n) FROM events JOIN users ON k = u WHERE flag > country + 5",
        "SELECT count(DISTINCT country, flag) FROM events JOIN users ON k = u",
        "SELECT t.c, count(*) FROM events JOIN users ON k = u JOIN range(0, 9, 1, 2) t(c) ON country = c GROUP BY t.c"
      })
  void anAggregateBeginsBelowTheJoin(String query) {
    Run run = sameAsStock(query).ranOnOurJoin();
    assertThat(run.savings()).contains(Reason.AGGREGATED_EARLY);
    assertThat(merged(run)).isGreaterThan(27_000);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT sum(score) FROM events JOIN users ON k = u",
        "SELECT avg(n) FROM events JOIN users ON k = u",
        "SELECT sum(n), sum(country) FROM events JOIN users ON k = u",
        "SELECT sum(n * country) FROM events JOIN users ON k = u",
        "SELECT sum(amount * amount) FROM events JOIN users ON k = u",
        "SELECT sum(n + 1) FROM events JOIN users ON k = u",
        "SELECT sum(coalesce(n, 1)) FROM events JOIN users ON k = u",
        "SELECT sum(k) FROM events JOIN users ON k = u",
        "SELECT sum(n) FROM events JOIN users ON k = u AND n > country",
        "SELECT n, sum(n) FROM events JOIN users ON k = u GROUP BY n",
        "SELECT sum(n) FILTER (WHERE n > 4) FROM events JOIN users ON k = u",
        "SELECT sum(DISTINCT n), count(name) FROM events JOIN users ON k = u",
        "SELECT u, count(*) FROM users LEFT JOIN events ON k = u GROUP BY u",
        "SELECT country, sum(n) FROM events JOIN users ON k = u GROUP BY ROLLUP (country)"
      })
  void rowsThatTheAggregateCanTellApartStayApart(String query) {
    assertThat(merged(sameAsStock(query).ranOnOurJoin())).isZero();
  }

  @Test
  void aPartialSumNeverOverflowsItsColumn() {
    assertThat(merged(sameAsStock("SELECT sum(tiny) FROM events JOIN users ON k = u")))
        .isPositive();
    view("huge", "SELECT id % 2 * 100 AS k, 4000000000000000000 AS n FROM range(0, 3000, 1, 1)");
    failsAsStock(
        "SELECT sum(n) FROM (SELECT k, n + k AS n FROM huge) JOIN users ON k = u",
        "ARITHMETIC_OVERFLOW");
    // The rows whose sum overflows have no partner.
    Run run =
        sameAsStock(
            "SELECT sum(n) FROM (SELECT k, IF(k = 0, n, 1) AS n FROM huge) JOIN users ON k = u");
    assertThat(merged(run)).isGreaterThan(2000);
  }

  @Test
  void itStopsWhereKeysAreNearlyUnique() {
    String query =
        "SELECT sum(n) FROM (SELECT id - id % 20 div 19 AS k, id AS n FROM range(0, 200000, 1, 1)) JOIN users ON k = u";
    assertThat(merged(sameAsStock(query))).isBetween(1L, 2000L);
  }

  @Test
  void itHasASwitch() {
    set("spark.evenkeel.earlyAggregate.enabled", false);
    assertThat(merged(sameAsStock("SELECT count(*), sum(n) FROM events JOIN users ON k = u")))
        .isZero();
  }
}
