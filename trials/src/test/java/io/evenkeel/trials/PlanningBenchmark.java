package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.measure.Median;
import io.evenkeel.testing.SqlTest;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Measures the planning of many shuffled joins on one key, with the extension off and on in turn.
 * AQE plans again on the calling thread, so that thread's CPU time covers every plan. It runs only
 * when it is named. {@code -Djoins} sets the join count.
 */
class PlanningBenchmark extends SqlTest {
  private static final int JOIN_COUNT = Integer.getInteger("joins", 100);
  private static final int RUN_COUNT = Integer.getInteger("runs", 3);
  private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();

  private record Measurement(long firstPlanNanos, long allPlansNanos, int rowCount) {}

  @ParameterizedTest
  @ValueSource(strings = {"LEFT", "INNER"})
  void planJoins(String joinType) {
    set("spark.sql.shuffle.partitions", 4);
    spark.conf().unset("spark.evenkeel.testing.minPieceRows");
    StringBuilder query =
        new StringBuilder("SELECT * FROM (SELECT id AS k FROM range(0, 1000, 1, 1))");
    for (int index = 0; index < JOIN_COUNT; index++) {
      query.append(
          " %s JOIN (SELECT id AS k, id AS v%s FROM range(0, %s, 1, 1)) USING (k)"
              .formatted(joinType, index, 1000 + index));
    }
    List<Measurement> stockRuns = new ArrayList<>();
    List<Measurement> evenkeelRuns = new ArrayList<>();
    for (int run = 0; run <= RUN_COUNT; run++) {
      stockRuns.add(withoutEvenkeel(() -> measureQuery(query.toString())));
      evenkeelRuns.add(measureQuery(query.toString()));
    }
    assertThat(evenkeelRuns).allMatch(run -> run.rowCount() == stockRuns.get(0).rowCount());
    System.out.printf(
        "| %s | %.2f | %.2f | %.2f | %.2f |%n",
        joinType,
        getMedianSeconds(evenkeelRuns, Measurement::firstPlanNanos),
        getMedianSeconds(stockRuns, Measurement::firstPlanNanos),
        getMedianSeconds(evenkeelRuns, Measurement::allPlansNanos),
        getMedianSeconds(stockRuns, Measurement::allPlansNanos));
  }

  private Measurement measureQuery(String query) {
    long start = THREADS.getCurrentThreadCpuTime();
    Dataset<Row> result = spark.sql(query);
    result.queryExecution().executedPlan();
    long planned = THREADS.getCurrentThreadCpuTime();
    int rowCount = result.collectAsList().size();
    return new Measurement(planned - start, THREADS.getCurrentThreadCpuTime() - start, rowCount);
  }

  /** The first run only warms the JVM. */
  private static double getMedianSeconds(
      List<Measurement> runs, ToLongFunction<Measurement> nanos) {
    return Median.of(runs.subList(1, runs.size()), nanos::applyAsLong) / 1e9;
  }
}
