package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.SparkFirehoseListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.util.JsonProtocol;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.LoggerFactory;

class ScanSkippingTest extends SqlTest {
  private static final long FIRST_KEY = 987_650_000;

  @BeforeEach
  void createTables() {
    String path = TestSpark.newDirectory().resolve("facts").toString();
    spark
        .sql(
            "SELECT id AS k, concat('secret', id) AS name, CAST(id %% 4 AS INT) AS day FROM range(%s, %s, 1, 8)"
                .formatted(FIRST_KEY, FIRST_KEY + 40_000))
        .write()
        .partitionBy("day")
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView("facts");
    parquetView(
        "few",
        "SELECT id AS p, concat('secret', id) AS label, id %% 4 AS d FROM range(%s, %s, 36000, 1)"
            .formatted(FIRST_KEY, FIRST_KEY + 40_000));
    parquetView(
        "many", "SELECT id AS p FROM range(%s, %s, 1, 1)".formatted(FIRST_KEY, FIRST_KEY + 1100));
  }

  private static long scannedRows(Run run) {
    return run.metric(FileSourceScanExec.class, "numOutputRows");
  }

  @Test
  void keysSkipRowGroupsAndPartitions() {
    set("spark.evenkeel.testing.minPieceRows", 10);
    assertThat(scannedRows(sameAsStock("SELECT * FROM facts JOIN few ON k = p")))
        .isLessThan(10_100);
    assertThat(scannedRows(stock)).isEqualTo(40_002);
    assertThat(scannedRows(sameAsStock("SELECT * FROM facts JOIN few ON name = label")))
        .isLessThan(10_100);
    assertThat(
            scannedRows(sameAsStock("SELECT /*+ BROADCAST(few) */ * FROM facts JOIN few ON k = p")))
        .isLessThan(10_100);
    assertThat(scannedRows(sameAsStock("SELECT * FROM facts JOIN many ON k = p")))
        .isEqualTo(5000 + 1100);
    assertThat(
            sameAsStock("SELECT count(name) FROM facts JOIN few ON day = d")
                .metric(FileSourceScanExec.class, "numPartitions"))
        .isOne();
  }

  @Test
  void noKeyReachesTheEventLogOrParquetsLog() throws TimeoutException {
    List<String> events = Collections.synchronizedList(new ArrayList<>());
    SparkFirehoseListener listener =
        new SparkFirehoseListener() {
          @Override
          public void onEvent(SparkListenerEvent event) {
            events.add(JsonProtocol.sparkEventToJsonString(event));
          }
        };
    String parquetLog = "org.apache.parquet.filter2.compat.FilterCompat";
    Configurator.setLevel(parquetLog, Level.INFO);
    spark.sparkContext().listenerBus().waitUntilEmpty();
    spark.sparkContext().addSparkListener(listener);
    try {
      Run run = Run.of(spark.sql("SELECT count(*) FROM facts JOIN few ON k = p AND name = label"));
      assertThat(scannedRows(run)).isLessThan(10_100);
      assertThat(String.join("", events) + run.plan().toJSON())
          .contains("EvenkeelSkip")
          .doesNotContain("secret", String.valueOf(FIRST_KEY));
      assertThat(LoggerFactory.getLogger(parquetLog).isInfoEnabled()).isFalse();
    } finally {
      spark.sparkContext().removeSparkListener(listener);
    }
  }
}
