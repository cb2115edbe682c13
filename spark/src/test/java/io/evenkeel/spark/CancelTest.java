package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.spark.interop.Scala;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.TaskSchedulerImpl;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
class CancelTest extends SqlTest {
  /**
   * Longer than the timeout, so a task that is not killed fails this test and not the next ones.
   */
  private static final int MAX_TICKS = 7000;

  /** By query, since a task of the one before may start after it was cancelled. */
  private static final Map<String, CountDownLatch> REACHED = new ConcurrentHashMap<>();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(stall(x.id + y.id)) FROM range(0, 40000, 1, 2) x JOIN range(0, 40000, 1, 2) y ON x.id = y.id",
        "SELECT count(*) FROM range(0, 40000, 1, 2) x JOIN range(0, 40000, 1, 2) y ON stall(x.id) BETWEEN y.id AND y.id + 1",
        "SELECT count(*) FROM range(0, 40000, 1, 2) x JOIN (SELECT * FROM range(0, 90, 1, 2) WHERE stall(id) >= 0) y ON x.id = y.id"
      })
  void aCancelledQueryEndsAndLeavesNothingBehind(String query) throws Exception {
    SparkContext context = spark.sparkContext();
    set("spark.sql.shuffle.partitions", 1);
    set("spark.evenkeel.testing.maxTableBytes", 100_000);
    spark.udf().register("stall", (UDF1<Long, Long>) value -> stall(query), DataTypes.LongType);
    REACHED.put(query, new CountDownLatch(1));
    FutureTask<Row> running =
        new FutureTask<>(() -> {
          context.setJobGroup("doomed", "", true);
          return spark.sql(query).first();
        });
    new Thread(running).start();
    REACHED.get(query).await();
    context.cancelJobGroup("doomed");

    assertThatThrownBy(running::get).hasStackTraceContaining("cancelled");
    awaitTheLastTask();
    assertThat(SparkEnv.get().memoryManager().executionMemoryUsed()).isZero();
    assertThat(Scala.list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()))
        .noneMatch(file -> file.getName().startsWith("temp_"));
  }

  @Test
  void aStageThatFailsCancelsTheShuffleBesideIt() throws Exception {
    assertFailsWithoutWaiting(
        "SELECT count(*) FROM range(0, 2, 1, 2) x FULL JOIN range(0, 2, 1, 2) y ON stall(x.id) = fail(y.id)");
  }

  @Test
  void aStageThatFailsCancelsTheInternalJobsBesideIt() throws Exception {
    // Spark 3 starts the second stage only after the first one's internal jobs.
    assumeTrue(TestSpark.isAtLeast("4.0"));
    assertFailsWithoutWaiting(
        "SELECT * FROM (SELECT a.id AS k, count(*) FROM (SELECT stall(id) AS id FROM range(0, 2000, 1, 1)) a JOIN range(0, 2000, 1, 1) b ON a.id BETWEEN b.id AND b.id + 3 GROUP BY 1) x FULL JOIN range(0, 2, 1, 2) y ON x.k = fail(y.id)");
  }

  private void assertFailsWithoutWaiting(String query) throws InterruptedException {
    REACHED.put(query, new CountDownLatch(1));
    // Only one task of each side waits, so that both get a slot.
    spark
        .udf()
        .register(
            "stall",
            (UDF1<Long, Long>) value -> value == 0 ? stall(query) : value,
            DataTypes.LongType);
    spark
        .udf()
        .register(
            "fail",
            (UDF1<Long, Long>)
                value -> {
                  if (value > 0) {
                    return value;
                  }
                  REACHED.get(query).await();
                  throw new IllegalStateException("injected fault");
                },
            DataTypes.LongType);
    assertThatThrownBy(() -> spark.sql(query).first()).hasStackTraceContaining("injected fault");
    awaitTheLastTask();
  }

  private void awaitTheLastTask() throws InterruptedException {
    TaskSchedulerImpl scheduler = (TaskSchedulerImpl) spark.sparkContext().taskScheduler();
    while (Scala.map(scheduler.runningTasksByExecutors()).values().stream()
        .anyMatch(tasks -> !tasks.equals(0))) {
      Thread.sleep(20);
    }
  }

  private static Long stall(String query) throws InterruptedException {
    REACHED.get(query).countDown();
    // An interrupt that comes just before a task starts is lost, but the mark stays.
    for (int tick = 0; tick < MAX_TICKS && !TaskContext.get().isInterrupted(); tick++) {
      Thread.sleep(10);
    }
    throw new InterruptedException("Killed");
  }
}
