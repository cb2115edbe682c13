package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.spark.filter.EvenkeelSkip;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.LogEvent;
import org.apache.logging.log4j.core.LoggerContext;
import org.apache.logging.log4j.core.appender.AbstractAppender;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.logging.log4j.core.config.DefaultConfiguration;
import org.apache.logging.log4j.core.config.LoggerConfig;
import org.apache.logging.log4j.core.config.Property;
import org.apache.spark.SparkFirehoseListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.util.JsonProtocol;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Scans are pruned by a runtime filter, and its keys reach no log line and no event. */
class KeyLeakTest extends SqlTest {
  /** One key has these values. No row has them, since paths and Delta's statistics are logged. */
  private static final String SECRET = "secret";

  private static final int SECRET_PARTITION = 987_654_321;

  private static final String JOIN =
      "SELECT /*+ BROADCAST(keys) */ v FROM facts JOIN keys USING (k, part)";

  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(MergeTest.CATALOGS);
  }

  /** Each of the two partitions has four files of 1,000 rows. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1000 | parquet
          4000 | orc
          1000 | delta
          1000 | delta TBLPROPERTIES ('delta.enableDeletionVectors' = true)
          4000 | delta TBLPROPERTIES ('delta.columnMapping.mode' = 'name')
          """)
  void prunesWithoutLoggingKeys(long expectedScannedRows, String format) {
    set("spark.evenkeel.testing.minPieceRows", 10);
    // Spark's own pruning would hide whether ours works.
    set("spark.sql.optimizer.dynamicPartitionPruning.enabled", false);
    spark.sql(
        "CREATE TABLE facts USING %s PARTITIONED BY (part) AS SELECT string(10000 + id) AS k, id AS v, int(id %% 2) AS part FROM range(0, 8000, 1, 4)"
            .formatted(format));
    try {
      if (format.contains("DeletionVectors")) {
        spark.sql("DELETE FROM facts WHERE v = 2");
      }
      parquetView(
          "keys",
          "SELECT concat(10000 + id, IF(id = 8, '%s', '')) AS k, IF(id = 8, %s, 0) AS part FROM range(0, 10, 2, 1)"
              .formatted(SECRET, SECRET_PARTITION));
      stock = withoutEvenkeel(() -> Run.of(spark.sql(JOIN)));
      Queue<String> recorded = new ConcurrentLinkedQueue<>();
      Run run = runAndRecord(recorded);

      assertSameRows(run, stock.rows());
      assertThat(run.rows()).isNotEmpty();
      assertThat(run.nodes(EvenkeelSkip.class))
          .singleElement()
          .extracting(skip -> (FileSourceScanExec) skip.children().head())
          .satisfies(scan -> {
            assertThat(scan.longMetric("numPartitions").value()).isOne();
            assertThat(scan.longMetric("numOutputRows").value()).isEqualTo(expectedScannedRows);
          });
      assertThat(recorded)
          .anyMatch(line -> line.startsWith("Reading File path"))
          .anyMatch(line -> line.contains("SparkListenerSQLExecutionStart"));
      assertThat(recorded)
          .filteredOn(
              line -> line.contains(SECRET) || line.contains(String.valueOf(SECRET_PARTITION)))
          .isEmpty();
    } finally {
      spark.sql("DROP TABLE facts");
    }
  }

  /** Adds each event, as the event log has it, and each message of any logger at INFO or above. */
  private Run runAndRecord(Queue<String> recorded) {
    SparkFirehoseListener listener =
        new SparkFirehoseListener() {
          @Override
          public void onEvent(SparkListenerEvent event) {
            recorded.add(JsonProtocol.sparkEventToJsonString(event));
          }
        };
    AbstractAppender appender =
        new AbstractAppender("recorder", null, null, false, Property.EMPTY_ARRAY) {
          @Override
          public void append(LogEvent event) {
            recorded.add(event.getMessage().getFormattedMessage());
          }
        };
    appender.start();
    DefaultConfiguration configuration = new DefaultConfiguration();
    Configurator.reconfigure(configuration);
    LoggerConfig root = configuration.getRootLogger();
    root.getAppenders().keySet().forEach(root::removeAppender);
    root.addAppender(appender, Level.INFO, null);
    Configurator.setRootLevel(Level.INFO);
    spark.sparkContext().addSparkListener(listener);
    try {
      return Run.of(spark.sql(JOIN));
    } finally {
      spark.sparkContext().removeSparkListener(listener);
      LoggerContext.getContext(false).reconfigure();
    }
  }
}
