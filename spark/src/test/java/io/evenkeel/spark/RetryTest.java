package io.evenkeel.spark;

import static org.apache.spark.sql.functions.udf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.testing.FickleTable;
import io.evenkeel.testing.JoinForm;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A map task that runs again, and then gives its rows in another order, loses and doubles none. */
@Tag("slow")
class RetryTest extends SqlTest {
  private static final int PIECES_BEFORE_THE_LOSS = 4;
  private static final Set<Long> HOT_TASKS = ConcurrentHashMap.newKeySet();
  private static final AtomicBoolean ARMED = new AtomicBoolean();

  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(
        Map.of("spark.master", "local[2,2]", "spark.kryo.registrationRequired", "true"));
  }

  @BeforeEach
  void createViews() {
    spark.read().format(FickleTable.class.getName()).load().createOrReplaceTempView("fickle");
    // The hot key lies in one map task, so its block is shared out by content.
    view("l", "SELECT IF(id < 1900, 7, id) AS k, id AS a FROM fickle");
    view("r", "SELECT id % 500 AS k, id AS b FROM range(0, 5000, 1, 1)");
    spark
        .udf()
        .register(
            "tripwire",
            udf((UDF1<Long, Long>) RetryTest::tripwire, DataTypes.LongType).asNondeterministic());
  }

  /** Drops every map output once a few pieces of the hot key have run. */
  private static Long tripwire(Long key) {
    if (key != null
        && key == 7
        && HOT_TASKS.add(TaskContext.get().taskAttemptId())
        && HOT_TASKS.size() > PIECES_BEFORE_THE_LOSS
        && ARMED.getAndSet(false)) {
      MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
      List.copyOf(Scala.map(tracker.shuffleStatuses()).keySet())
          .forEach(id -> tracker.unregisterAllMapAndMergeOutput((Integer) id));
    }
    return key;
  }

  @ParameterizedTest
  @EnumSource(names = {"INNER", "LEFT", "RIGHT", "FULL"})
  void losingTheMapOutputBetweenPieces(JoinForm form) {
    checkWithLoss(form.on("l.k = r.k AND (a + b) % 7 > 0").replace("*", "tripwire(l.k), a, b"));
  }

  @Test
  void losingTheMapOutputBetweenPiecesOfIdenticalRows() {
    checkWithLoss("SELECT tripwire(l.k) FROM l JOIN r ON l.k = r.k");
  }

  @Test
  void sparksChecksumsSeeTheSameRowsInAnotherOrder() {
    // A mismatch would abort the job, as its result stage has partly finished.
    set("spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch", true);
    checkWithLoss("SELECT tripwire(l.k), a, b FROM l JOIN r ON l.k = r.k");
  }

  @Test
  void losingTheMapOutputOfARangeJoinOrAnOr() {
    for (String condition :
        List.of("l.k BETWEEN r.k AND r.k + 1 AND a < b", "l.k = r.k OR a = b")) {
      assertSameRowsAfterLoss("SELECT tripwire(l.k), a, b FROM l FULL JOIN r ON " + condition)
          .ranOnOurJoin();
    }
  }

  @Test
  void losingTheMapOutputBetweenThePiecesOfAWindow() {
    set("spark.evenkeel.testing.minPieceRows", 50);
    assertSameRowsAfterLoss(
            "SELECT tripwire(k), a, n, t FROM (SELECT *, rank() OVER w AS n, sum(a) OVER w AS t FROM l WINDOW w AS (PARTITION BY k ORDER BY a % 3))")
        .hasReasons(Reason.WINDOW_CUT);
  }

  @Test
  void aMapTaskThatFailsHalfWay() {
    String query = JoinForm.FULL.on("l.k = r.k");
    List<String> expected = withoutEvenkeel(() -> Run.of(spark.sql(query))).rows();
    FickleTable.failing = 0;
    assertSameRows(Run.of(spark.sql(query)).hasReasons(Reason.SKEW_SPLIT), expected);

    spark = TestSpark.newSession();
    createViews();
    FickleTable.failing = 0;
    assertThatThrownBy(() -> spark.sql(query).collectAsList())
        .hasMessageContaining("injected fault");
  }

  private void checkWithLoss(String query) {
    assertSameRowsAfterLoss(query).hasReasons(Reason.SKEW_SPLIT);
  }

  private Run assertSameRowsAfterLoss(String query) {
    List<String> expected = withoutEvenkeel(() -> Run.of(spark.sql(query))).rows();
    HOT_TASKS.clear();
    ARMED.set(true);
    int readsBefore = FickleTable.READS.get(0);
    Run run = Run.of(spark.sql(query));
    assertThat(FickleTable.READS.get(0) - readsBefore)
        .as("reads of the hot map task's input")
        .isEqualTo(2);
    assertSameRows(run, expected);
    return run;
  }
}
