package io.evenkeel.testing;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.EvenkeelExtension;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import org.apache.commons.io.FileUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** The one Spark of the test JVM. It is restarted only when a test needs other static settings. */
public final class TestSpark {
  public static final int SLOTS = 8;

  private static SparkSession root;
  private static Map<String, String> staticSettings;

  private TestSpark() {}

  /** A session with the extension, in which joins are shuffled and small skew is split. */
  public static SparkSession newSession() {
    return newSession(Map.of());
  }

  public static synchronized SparkSession newSession(Map<String, String> settings) {
    if (!settings.equals(staticSettings)) {
      if (root != null) {
        root.stop();
      }
      root = start(settings);
      staticSettings = settings;
    }
    SparkSession session = root.newSession();
    SparkSession.setActiveSession(session);
    return session;
  }

  private static SparkSession start(Map<String, String> settings) {
    SparkConf conf =
        new SparkConf()
            .setMaster("local[2]")
            .set("spark.driver.bindAddress", "127.0.0.1")
            .set("spark.ui.enabled", "false")
            .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
            .set("spark.unsafe.exceptionOnMemoryLeak", "true")
            .set("spark.default.parallelism", String.valueOf(SLOTS))
            .set("spark.sql.extensions", EvenkeelExtension.class.getName())
            // Otherwise each session compiles all code anew, and asks the driver for its classes.
            .set("spark.sql.artifact.isolation.enabled", "false")
            .set("spark.sql.codegen.cache.maxEntries", "1000")
            .set("spark.sql.warehouse.dir", newDirectory().toString())
            .set("spark.sql.ansi.enabled", "true")
            .set("spark.sql.shuffle.partitions", "32")
            .set("spark.sql.autoBroadcastJoinThreshold", "-1")
            .set("spark.sql.codegen.fallback", "false")
            .set("spark.sql.codegen.factoryMode", "CODEGEN_ONLY")
            .set("spark.evenkeel.testing.failOpen", "false")
            .set("spark.evenkeel.testing.minPieceRows", "200");
    if (Rerun.SELECTED.contains(Rerun.SHUFFLE_FAULTS)) {
      UnreliableShuffleManager.SETTINGS.forEach(conf::set);
    }
    settings.forEach(conf::set);
    return SparkSession.builder().config(conf).getOrCreate();
  }

  /** Whether this is that line of Spark, such as "4.1", or a later one. */
  public static boolean isAtLeast(String line) {
    return org.apache.spark.package$.MODULE$.SPARK_VERSION().compareTo(line) >= 0;
  }

  /** Skips a test whose SQL names a collation that this line of Spark does not have. */
  public static void assumeCollationsOf(String sql) {
    String text = sql.toUpperCase(Locale.ROOT);
    assumeTrue(!text.contains("COLLATE") || isAtLeast(text.contains("RTRIM") ? "4.1" : "4.0"));
  }

  /** Whether the SQL compares collated text on a line where that is left to Spark. */
  public static boolean lacksCollationKeysFor(String sql) {
    return !isAtLeast("4.1") && sql.toUpperCase(Locale.ROOT).contains("COLLATE");
  }

  /** How many jobs the action starts. Job ids are handed out in order, on the calling thread. */
  public static int jobsStartedBy(SparkSession spark, Runnable action) {
    int before = spark.sparkContext().dagScheduler().numTotalJobs();
    action.run();
    return spark.sparkContext().dagScheduler().numTotalJobs() - before;
  }

  /** A directory under the build's own, which {@code mvn clean} removes. */
  public static Path newDirectory() {
    try {
      return Files.createTempDirectory(Files.createDirectories(Path.of("target", "test-data")), "")
          .toAbsolutePath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static void deleteDirectory(Path directory) {
    try {
      FileUtils.deleteDirectory(directory.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
