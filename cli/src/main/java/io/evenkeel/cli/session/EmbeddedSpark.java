package io.evenkeel.cli.session;

import io.evenkeel.cli.console.Progress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerInterface;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.Utils;

/** A local Spark that listens on loopback only and leaves no file behind. */
public final class EmbeddedSpark implements AutoCloseable {
  private static final String EXTENSIONS = "spark.sql.extensions";
  private static final String EVENKEEL = "io.evenkeel.EvenkeelExtension";
  private static final long LISTENER_WAIT_MILLIS = 60_000;

  private final SparkSession session;

  /** Starts Spark with {@code settings} over this class's defaults. */
  public EmbeddedSpark(Map<String, String> settings) {
    SparkSession.Builder builder =
        SparkSession.builder()
            .appName("evenkeel")
            .master("local[*]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.driver.bindAddress", "127.0.0.1")
            .config("spark.ui.enabled", "false")
            .config("spark.sql.warehouse.dir", newScratchFolder().toString());
    settings.forEach(builder::config);
    session = builder.getOrCreate();
  }

  /** Adds Evenkeel's one setting, and keeps any other extensions that {@code settings} name. */
  public static Map<String, String> withEvenkeel(Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.merge(EXTENSIONS, EVENKEEL, (own, ours) -> own.contains(ours) ? own : own + "," + ours);
    return all;
  }

  /** An empty folder that is removed when the JVM exits. */
  public static Path newScratchFolder() {
    return Utils.createTempDir(System.getProperty("java.io.tmpdir"), "evenkeel").toPath();
  }

  public SparkSession session() {
    return session;
  }

  /** Shows the tasks of {@code work} on a progress bar. */
  public <T> T withProgress(String label, Supplier<T> work) {
    try (Progress progress = new Progress(label)) {
      SparkListener taskCounter =
          new SparkListener() {
            @Override
            public void onStageSubmitted(SparkListenerStageSubmitted event) {
              progress.expect(event.stageInfo().numTasks());
            }

            @Override
            public void onTaskEnd(SparkListenerTaskEnd event) {
              progress.step();
            }
          };
      return withListener(taskCounter, work);
    }
  }

  public void withProgress(String label, Runnable work) {
    withProgress(
        label,
        () -> {
          work.run();
          return true;
        });
  }

  /** Returns once {@code listener} has had all the events of {@code work}, and no earlier ones. */
  public <T> T withListener(SparkListenerInterface listener, Supplier<T> work) {
    SparkContext context = session.sparkContext();
    awaitListeners();
    context.addSparkListener(listener);
    try {
      T result = work.get();
      awaitListeners();
      return result;
    } finally {
      context.removeSparkListener(listener);
    }
  }

  private void awaitListeners() {
    try {
      session.sparkContext().listenerBus().waitUntilEmpty(LISTENER_WAIT_MILLIS);
    } catch (TimeoutException e) {
      throw new IllegalStateException("Spark's listeners did not catch up", e);
    }
  }

  @Override
  public void close() {
    session.stop();
  }
}
