package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.JoinForm;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins of Iceberg tables that are partitioned alike. */
class StoragePartitionedTest extends SqlTest {
  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(MergeTest.CATALOGS);
  }

  @BeforeEach
  void createTables() {
    set("spark.sql.sources.v2.bucketing.enabled", true);
    set("spark.sql.sources.v2.bucketing.pushPartValues.enabled", true);
    set("spark.sql.iceberg.planning.preserve-data-grouping", true);
    table(
        "l",
        "SELECT IF(id % 5 < 3, 7, nullif(id % 3000, 9)) AS k, id AS a FROM range(0, 30000, 1, 4)");
    table("r", "SELECT id + 3 AS k, id AS b FROM range(0, 3100, 1, 1)");
  }

  @Test
  void runOnOurJoinWithNoExchangeAndSplitAHotPartition() {
    for (JoinForm form : List.of(JoinForm.INNER, JoinForm.FULL, JoinForm.ANTI)) {
      Run run = sameAsStock(form.on("l.k = r.k")).hasReasons(Reason.SKEW_SPLIT);
      assertThat(run.nodes(Exchange.class)).isEmpty();
    }
    sameAsStock(JoinForm.INNER.on("l.k = r.k")).isEven();
    sameAsStock("SELECT k, sum(a + b) FROM l JOIN r USING (k) GROUP BY k")
        .hasReasons(Reason.SKEW_SPLIT);
  }

  @Test
  void keepSparksRowsWhereOneSideLacksPartitions() {
    table("r", "SELECT id + 6 AS k, id AS b FROM range(0, 4, 1, 1)");
    assertThat(sameAsStock(JoinForm.FULL.on("l.k = r.k")).ranOnOurJoin().nodes(Exchange.class))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"partiallyClusteredDistribution", "shuffle", "partition.filter"})
  void keepSparksRowsWithItsFurtherOptions(String option) {
    set("spark.sql.sources.v2.bucketing." + option + ".enabled", true);
    sameAsStock(JoinForm.LEFT.on("l.k = r.k")).ranOnOurJoin();
    sameAsStock("SELECT * FROM l JOIN (SELECT id AS k FROM range(0, 900, 1, 2)) USING (k)")
        .ranOnOurJoin();
  }

  /** Each file is a unit of its own. */
  private void table(String name, String query) {
    spark.sql(
        """
        CREATE OR REPLACE TABLE ice.stored.%s USING iceberg PARTITIONED BY (bucket(16, k))
        TBLPROPERTIES ('write.distribution-mode' = 'none', 'read.split.open-file-cost' = '134217728') AS %s
        """
            .formatted(name, query));
    view(name, "SELECT * FROM ice.stored." + name);
  }
}
