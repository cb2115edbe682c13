package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.report.JoinDecisionEvent;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.Warnings;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintsTest extends SqlTest {
  @BeforeEach
  void createViews() {
    // Too small to be split without a hint.
    set("spark.evenkeel.testing.minPieceRows", 50_000);
    view(
        "orders",
        "SELECT nullif(IF(id % 4 = 0, 424242, id % 100), 50) AS k, concat('j', id % 2) AS j, id AS a FROM range(0, 2000, 1, 4)");
    view(
        "customers",
        "SELECT IF(id = 99, 424242, id) AS k, concat('j', id % 2) AS j, id AS b FROM range(0, 100, 1, 2)");
  }

  private JoinDecisionEvent decision(String hint, String condition) {
    Run run =
        sameAsStock(
            "SELECT /*+ " + hint + " */ a, b FROM orders o LEFT JOIN customers ON " + condition);
    assertThat(run.events()).hasSize(1);
    return run.events().get(0);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SKEW('orders')                                       | o.k = customers.k                       | 1",
        "SKEW(o, k)                                           | o.k = customers.k                       | 1",
        "skew('o', 'K', 424242)                               | o.k = customers.k                       | 1",
        "SKEW('orders', 'k', (1, 2, '3'))                     | o.k = customers.k                       | 3",
        "SKEW('orders', 'k', NULL)                            | o.k = customers.k                       | 1",
        "SKEW('orders', ('k', 'j'))                           | o.k = customers.k AND o.j = customers.j | 1",
        "SKEW('orders', ('j', 'k'), ('j0', 2))                | o.k = customers.k AND o.j = customers.j | 1",
        "SKEW('orders', ('k', 'j'), ((1, 'j1'), (2, 'j0')))   | o.k = customers.k AND o.j = customers.j | 2",
        "SKEW('orders'), SHUFFLE_HASH(customers)              | o.k = customers.k                       | 1"
      })
  void followsEachFormOfTheSkewHint(String hint, String condition, int skewedPartitions) {
    JoinDecisionEvent event = decision(hint, condition);
    assertThat(event.hintReason()).isEqualTo(Reason.HINT_FOLLOWED.name());
    assertThat(event.skewedPartitions()).isEqualTo(skewedPartitions);
  }

  @Test
  void followsTheHintOnDataFrames() {
    for (Object[] parameters :
        new Object[][] {{}, {"k"}, {"k", "424242"}, {"k", new int[] {1, 2}}}) {
      Run run = sameAsStock(() -> hinted(parameters)).hasReasons(Reason.SKEW_SPLIT);
      assertThat(run.events().get(0).hintReason()).isEqualTo(Reason.HINT_FOLLOWED.name());
    }
    assertThat(hinted("k", 777777).queryExecution().toString().replaceAll("(?s).*== Analyzed", ""))
        .contains("skew=[k]")
        .doesNotContain("777777");
    sameAsStock(() -> spark.table("orders").join(spark.table("customers"), "k"))
        .hasReasons(Reason.HASH_JOIN);
  }

  @Test
  void aHintThatCannotBeFollowedGetsAReason() {
    String on = "o.k = customers.k";
    assertThat(decision("SKEW('orders', 'a')", on).hintReason())
        .isEqualTo(Reason.HINT_NOT_ON_KEY.name());
    assertThat(decision("SKEW('orders'), MERGE(o)", on).hintReason())
        .isEqualTo(Reason.HINT_NOTHING_TO_SPLIT.name());
    assertThat(decision("BROADCAST(o)", on).hintReason()).isEqualTo(Reason.HINT_IMPOSSIBLE.name());
    assertThat(decision("BROADCAST(customers)", on).hintReason()).isEmpty();
    for (String unreadable :
        new String[] {
          "SKEW('nobody')", "SKEW('orders', ('k', 'j'), (1, 2, 3))", "SKEW('orders', 7)"
        }) {
      assertThat(Warnings.during(() -> decision(unreadable, on)))
          .singleElement()
          .asString()
          .startsWith("HINT_UNREADABLE");
    }
  }

  private Dataset<Row> hinted(Object... parameters) {
    return spark.table("orders").hint("skew", parameters).join(spark.table("customers"), "k");
  }
}
