package io.evenkeel.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.cli.console.Failures;
import io.evenkeel.cli.measure.Measurement;
import io.evenkeel.cli.session.EmbeddedSpark;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.Writer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * The JVM of one engine. It reads a {@link Job} from standard input and prints one {@link Outcome}
 * per query.
 *
 * <p>It exits after the first query that does not finish. Generated code may ignore Spark's request
 * to cancel for minutes, and would take a core from the queries that follow.
 */
public final class Worker {
  /** With both cores busy, the JIT compiler is still far from done after one run. */
  private static final int WARM_UP_RUNS = 3;

  /** Sets outcomes apart from whatever else the JVM and its libraries print. */
  static final String OUTCOME_PREFIX = "outcome ";

  /** A query, and the folder of each table that it names. */
  record Item(String sql, Map<String, String> tableFolders, boolean writesTable) {}

  record Job(Map<String, String> settings, List<Item> queries, int runs, int timeoutSeconds) {}

  private final ObjectMapper json = new ObjectMapper();
  private final PrintWriter out = new PrintWriter(System.out, true, UTF_8);
  private final ExecutorService queryThread = Executors.newSingleThreadExecutor();

  private final Map<String, String> folderOfView = new HashMap<>();

  private Worker() {}

  public static void main(String[] args) throws IOException {
    Worker worker = new Worker();
    try {
      BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
      Job job = worker.json.readValue(in.readLine(), Job.class);
      new Thread(() -> exitWhenClosed(in), "parent watch").start();
      worker.work(job);
    } catch (Exception | LinkageError e) {
      worker.report(Outcome.failed(Failures.describe(e)));
    } finally {
      System.exit(0);
    }
  }

  private void work(Job job) throws IOException, InterruptedException, ExecutionException {
    EmbeddedSpark spark = new EmbeddedSpark(job.settings());
    try {
      // Warms the JVM, so that the first query is not measured colder than the rest.
      for (int i = 0; i < WARM_UP_RUNS; i++) {
        runOnce(spark, job.queries().get(0), job);
      }
      for (Item query : job.queries()) {
        List<Measurement<Answer>> runs = new ArrayList<>();
        for (int i = 0; i <= job.runs(); i++) {
          runs.add(runOnce(spark, query, job));
        }
        OutputSize output =
            query.writesTable()
                ? OutputSize.measureTable(spark.session(), Query.OUTPUT_TABLE)
                : null;
        report(Outcome.finished(runs.subList(1, runs.size()), output));
      }
    } catch (TimeoutException e) {
      report(Outcome.timedOut(job.timeoutSeconds()));
    }
  }

  private Measurement<Answer> runOnce(EmbeddedSpark spark, Item query, Job job)
      throws InterruptedException, ExecutionException, TimeoutException {
    query
        .tableFolders()
        .forEach((view, folder) -> {
          if (!folder.equals(folderOfView.put(view, folder))) {
            spark.session().read().parquet(folder).createOrReplaceTempView(view);
          }
        });
    spark.session().sql("DROP TABLE IF EXISTS " + Query.OUTPUT_TABLE);
    // Spark deletes the shuffle files of earlier runs only after a collection.
    System.gc();
    return queryThread
        .submit(() -> measureQuery(spark, query))
        .get(job.timeoutSeconds(), TimeUnit.SECONDS);
  }

  /** A write's answer is read back from its table, outside the measured time. */
  private static Measurement<Answer> measureQuery(EmbeddedSpark spark, Item query) {
    return query.writesTable()
        ? Measurement.of(spark, () -> spark.session().sql(query.sql()))
            .withResult(Answer.of(spark.session(), "SELECT * FROM " + Query.OUTPUT_TABLE))
        : Measurement.of(spark, () -> Answer.of(spark.session(), query.sql()));
  }

  private void report(Outcome outcome) throws IOException {
    out.println(OUTCOME_PREFIX + json.writeValueAsString(outcome));
  }

  /** The pipe closes when the command dies, however it dies, so no worker is left behind. */
  private static void exitWhenClosed(Reader in) {
    try {
      in.transferTo(Writer.nullWriter());
    } catch (IOException e) {
      // A broken pipe means the same as a closed one.
    }
    System.exit(1);
  }
}
