package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Beside Comet, each join goes to one of the two, and says to which. */
class CometTest extends SqlTest {
  private static final String COMET = "org.apache.comet.CometSparkSessionExtensions";
  private static final String EVENKEEL = "io.evenkeel.EvenkeelExtension";

  private static final List<String> QUERIES =
      List.of(
          "SELECT * FROM facts FULL JOIN dims ON k = p",
          "SELECT tag, count(*), sum(v) FROM facts JOIN dims ON k = p WHERE tag < 5 GROUP BY tag",
          "SELECT p, max(v) FROM facts JOIN dims ON k = p GROUP BY p",
          "SELECT * FROM dims ANTI JOIN facts ON k = p",
          "SELECT count(*), sum(v) FROM facts JOIN dims ON k BETWEEN p AND p + 1");

  @ParameterizedTest
  @ValueSource(strings = {COMET + "," + EVENKEEL, EVENKEEL + "," + COMET})
  void givesSparksRowsInEitherOrder(String extensions) {
    spark =
        TestSpark.newSession(
            Map.of(
                "spark.sql.extensions", extensions,
                "spark.shuffle.manager",
                    "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
                "spark.memory.offHeap.enabled", "true",
                "spark.memory.offHeap.size", "1g"));
    set("spark.sql.shuffle.partitions", 4);
    parquetView(
        "facts",
        "SELECT IF(id % 5 < 2, 7, nullif(id % 3000, 9)) AS k, id AS v FROM range(0, 20000, 1, 4)");
    parquetView("dims", "SELECT id + 5 AS p, abs(hash(id)) % 50 AS tag FROM range(0, 3200, 1, 2)");
    for (String threshold : List.of("-1", "10m")) {
      set("spark.sql.autoBroadcastJoinThreshold", threshold);
      for (String query : QUERIES) {
        set("spark.comet.enabled", false);
        List<String> expected = withoutEvenkeel(() -> Run.of(spark.sql(query))).rows();
        set("spark.comet.enabled", true);
        Run both = Run.of(spark.sql(query));
        assertSameRows(both, expected);
        assertThat(both.plan().toString()).contains("Comet");
        assertThat(both.events()).as("%s", both.plan()).hasSize(1);
      }
    }
  }
}
