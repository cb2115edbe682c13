package io.evenkeel.spark;

import static io.evenkeel.testing.ShuffleFaults.Fault.IGNORE_OPEN_MAP_RANGE;
import static io.evenkeel.testing.ShuffleFaults.Fault.LOSE_MAP_OUTPUT;
import static io.evenkeel.testing.ShuffleFaults.Fault.REORDER_RECORDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.spark.columns.RowPacker;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.report.Decisions;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.ShuffleFaults;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import io.evenkeel.testing.UnreliableShuffleManager;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.storage.ShuffleDataBlockId;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Our shuffles rely on no more than a remote shuffle service promises, and keep Spark's checks. */
class ShuffleContractTest extends SqlTest {
  private static final String FULL_RETRY =
      "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch";

  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(UnreliableShuffleManager.SETTINGS);
  }

  @BeforeEach
  void createViews() {
    view("l", "SELECT IF(id % 10 < 8, 7, id) AS k, id AS a FROM range(0, 8000, 1, 8)");
    view("r", "SELECT id % 1000 AS k, id AS b FROM range(0, 1000, 1, 2)");
  }

  @Test
  void noMapRangeIsOpenEnded() {
    ShuffleFaults faults = new ShuffleFaults(1, IGNORE_OPEN_MAP_RANGE);
    assertSameRowsUnder(faults, "SELECT * FROM l LEFT JOIN r USING (k)")
        .hasReasons(Reason.SKEW_SPLIT);
    assertThat(faults.getCount(IGNORE_OPEN_MAP_RANGE)).isZero();
  }

  @Test
  void aSplitWindowDependsOnNoRecordOrder() {
    ShuffleFaults faults = new ShuffleFaults(1, REORDER_RECORDS);
    String query =
        "SELECT id, sum(double(id) / 7) OVER w AS s, lag(id) OVER w AS p FROM range(0, 160000, 1, 2) WINDOW w AS (ORDER BY id)";
    assertSameRowsUnder(faults, "SELECT sum(hash(*)), first(s), last(s) FROM (" + query + ")")
        .hasReasons(Reason.WINDOW_CUT);
    assertThat(faults.getCount(REORDER_RECORDS)).isPositive();
  }

  @Test
  void theExchangeHasSparksRetrySettings() throws ReflectiveOperationException {
    assumeTrue(TestSpark.isAtLeast("4.1"));
    set(FULL_RETRY, true);
    Run run = sameAsStock("SELECT * FROM l JOIN r USING (k)");
    ShuffleDependency<?, ?, ?> dependency =
        (ShuffleDependency<?, ?, ?>)
            run.nodes(EvenkeelExchange.class).get(0).batches().readByMapper().dependencies().head();
    // By reflection, since Spark has the method only from 4.1 on.
    assertThat(
            ShuffleDependency.class
                .getMethod("checksumMismatchFullRetryEnabled")
                .invoke(dependency))
        .isEqualTo(true);
  }

  @Test
  void mergedRowsHaveTheSameChecksumOnARetry() {
    assumeTrue(TestSpark.isAtLeast("4.1"));
    set(FULL_RETRY, true);
    set("spark.sql.shuffle.partitions", 8);
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    // The reordered input changes which rows merge. A mismatch would abort the result stage.
    ShuffleFaults faults = new ShuffleFaults(1, REORDER_RECORDS, LOSE_MAP_OUTPUT);
    Run run =
        assertSameRowsUnder(
            faults,
            "SELECT id FROM range(199000, 201000, 1, 2) ANTI JOIN (SELECT pmod(xxhash64(id), 200000) AS k FROM (SELECT /*+ REPARTITION(1, id) */ id FROM range(0, 400000, 1, 2))) ON id = k");
    assertThat(run.savings()).contains(Reason.DEDUPLICATED);
    assertThat(faults.getCount(LOSE_MAP_OUTPUT)).isPositive();
  }

  @Test
  void aMaterializedInputThatMayChangeIsDeclaredIndeterminate() {
    String query = "SELECT * FROM l JOIN (SELECT k, %s(b) FROM r GROUP BY k) USING (k)";
    assertThat(getDeterministicLevel(query.formatted("first")))
        .isEqualTo(DeterministicLevel.INDETERMINATE());
    assertThat(getDeterministicLevel(query.formatted("max")))
        .isEqualTo(DeterministicLevel.UNORDERED());
  }

  @Test
  void aMaterializedInputIsSpreadOverPartitions() {
    RDD<Batch> input =
        RowPacker.batchesOf(
            spark.table("l").queryExecution().toRdd(),
            LogicalPlans.output(LogicalPlans.of(spark.table("l"))),
            List.of());
    BatchShuffle shuffle =
        BatchShuffle.materialize(
            input,
            new KeyedSchema(List.of(ColumnKind.LONG, ColumnKind.LONG), List.of()),
            RetryCheck.CHECKSUM,
            new Metrics().addShuffle(spark.sparkContext()));
    BatchShuffle.run(List.of(shuffle));
    assertThat(IntStream.range(0, 8).mapToLong(shuffle.statistics()::rows)).containsOnly(1000L);
  }

  @Test
  void internalShufflesFollowTheCleanupMode() throws InterruptedException {
    assumeTrue(TestSpark.isAtLeast("4.1"));
    set("spark.sql.classic.shuffleDependency.fileCleanup.enabled", true);
    int firstShuffleId = spark.sparkContext().newShuffleId();
    Run run = Run.of(spark.sql("SELECT * FROM l JOIN r ON l.k = r.k OR a = b").filter("a >= 0"));
    // Files are removed asynchronously. The run's plan keeps the garbage collector from doing so.
    for (int attempt = 0; attempt < 500 && countShuffleBlocks(firstShuffleId) > 0; attempt++) {
      Thread.sleep(20);
    }
    assertThat(countShuffleBlocks(firstShuffleId)).isZero();
    run.hasReasons(Reason.OR_JOIN);
  }

  private static long countShuffleBlocks(int firstShuffleId) {
    return Scala.list(SparkEnv.get().blockManager().diskBlockManager().getAllBlocks()).stream()
        .filter(
            block -> block instanceof ShuffleDataBlockId data && data.shuffleId() > firstShuffleId)
        .count();
  }

  private Object getDeterministicLevel(String query) {
    QueryExecution execution = spark.sql(query).queryExecution();
    Object level = execution.toRdd().outputDeterministicLevel();
    assertThat(Decisions.inQuery(execution.executedPlan()))
        .extracting(Decision::reason)
        .containsExactly(Reason.SKEW_SPLIT);
    return level;
  }

  private Run assertSameRowsUnder(ShuffleFaults faults, String query) {
    List<String> expected = withoutEvenkeel(() -> Run.rowsOf(spark.sql(query)));
    Run run = faults.injectDuring(() -> Run.of(spark.sql(query)));
    assertSameRows(run, expected);
    return run;
  }
}
