package io.evenkeel.testing;

import static io.evenkeel.testing.SessionSettings.ADAPTIVE_BROADCAST_THRESHOLD;
import static io.evenkeel.testing.SessionSettings.BROADCAST_THRESHOLD;
import static io.evenkeel.testing.SessionSettings.RETRY_ON_CHECKSUM_MISMATCH;
import static io.evenkeel.testing.SessionSettings.SHUFFLE_PARTITIONS;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;

/**
 * Other conditions under which {@link SqlTest} runs each compared query once more. {@code
 * -Dreruns=A,B} selects them. A rerun is checked only for its rows or its error, so a test's own
 * assertions on plans, tasks and metrics still see the run that the test configured.
 */
enum Rerun {
  /** Without the Spark settings that switch off chosen partition counts and measured broadcasts. */
  DEFAULTS,

  /** Under {@link #DEFAULTS} Spark broadcasts most test tables. Here they are still shuffled. */
  DEFAULT_PARTITIONS,

  /** With every fault of {@link UnreliableShuffleManager}, and Spark's row checksums. */
  SHUFFLE_FAULTS;

  static final List<Rerun> SELECTED =
      Stream.of(System.getProperty("reruns", "").split(",", -1))
          .filter(name -> !name.isEmpty())
          .map(Rerun::valueOf)
          .toList();

  /** A file, since the tests run in several JVMs. {@code trials/run} asserts on its lines. */
  private static final Path COVERAGE_FILE = Path.of("target", "rerun-coverage.txt");

  SessionSettings createSettings() {
    SessionSettings settings = new SessionSettings();
    return switch (this) {
      case DEFAULTS ->
          settings
              .unset(SHUFFLE_PARTITIONS)
              .unset(BROADCAST_THRESHOLD)
              .unset(ADAPTIVE_BROADCAST_THRESHOLD);
      case DEFAULT_PARTITIONS -> settings.unset(SHUFFLE_PARTITIONS);
      case SHUFFLE_FAULTS -> settings.set(RETRY_ON_CHECKSUM_MISMATCH, true);
    };
  }

  <T> T execute(SparkSession session, int seed, Supplier<T> action) {
    if (this != SHUFFLE_FAULTS) {
      return createSettings().applyDuring(session, action);
    }
    ShuffleFaults faults = ShuffleFaults.createAll(seed);
    T result = createSettings().applyDuring(session, () -> faults.injectDuring(action));
    recordCoverage(
        Stream.of(ShuffleFaults.Fault.values()).filter(fault -> faults.getCount(fault) > 0));
    return result;
  }

  /** Appends a line for each reason that this rerun reached or fault that it injected. */
  void recordCoverage(Stream<? extends Enum<?>> reached) {
    List<String> lines = reached.map(item -> name() + " " + item.name()).distinct().toList();
    try {
      Files.write(COVERAGE_FILE, lines, CREATE, APPEND);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
