package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.Test;

/** A long-lived application keeps nothing of the queries that it has finished. */
class SoakTest extends SqlTest {
  private static final int QUERIES = 500;
  private static final int AT_ONCE = 8;

  /** Spark's own record of past jobs would grow for the first thousand. */
  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(
        Map.of(
            "spark.ui.retainedJobs",
            "10",
            "spark.ui.retainedStages",
            "10",
            "spark.ui.retainedTasks",
            "100",
            "spark.sql.ui.retainedExecutions",
            "10"));
  }

  @Test
  void theDriversHeapStaysFlat() throws Exception {
    set("spark.sql.shuffle.partitions", 4);
    set("spark.evenkeel.skewSplit.maxPieces", 4);
    view("facts", "SELECT IF(id % 5 < 3, 7, id % 500) AS k, id AS v FROM range(0, 5000, 1, 2)");
    view("dims", "SELECT id div 2 AS p FROM range(0, 100, 1, 2)");
    List<String> queries =
        Stream.of("JOIN", "FULL JOIN", "SEMI JOIN")
            .map(join -> "SELECT count(*), sum(v) FROM facts " + join + " dims ON k = p")
            .toList();
    List<Row> expected =
        withoutEvenkeel(() -> queries.stream().map(query -> spark.sql(query).first()).toList());
    queries.forEach(query -> Run.of(spark.sql(query)).ranOnOurJoin());

    long early = heapAfter(QUERIES / 5, queries, expected);
    long late = heapAfter(QUERIES - QUERIES / 5, queries, expected);
    System.out.println(
        "Heap after 100 and 500 queries: " + (early >> 20) + " and " + (late >> 20) + " MB");
    assertThat(late - early).isLessThan(16 << 20);
  }

  private long heapAfter(int count, List<String> queries, List<Row> expected) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(AT_ONCE);
    try {
      List<Future<Row>> answers =
          threads.invokeAll(
              IntStream.range(0, count)
                  .<Callable<Row>>mapToObj(
                      i -> () -> spark.sql(queries.get(i % queries.size())).first())
                  .toList());
      for (int i = 0; i < count; i++) {
        assertThat(answers.get(i).get()).isEqualTo(expected.get(i % queries.size()));
      }
    } finally {
      threads.shutdown();
    }
    // Spark frees shuffles and broadcasts on a thread of its own, once a collection has found them.
    for (int round = 0; round < 4; round++) {
      Thread.sleep(1000);
      System.gc();
    }
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }
}
