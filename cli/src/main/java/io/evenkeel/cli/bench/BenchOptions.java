package io.evenkeel.cli.bench;

import io.evenkeel.cli.console.UserError;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What to measure, and how. */
public final class BenchOptions {
  /** Below this, some tables' formulas divide by zero. */
  private static final BigDecimal MIN_SCALE = new BigDecimal("0.001");

  @Option(
      names = "--scale",
      paramLabel = "N",
      description =
          "Size of the data; 1 is about 1.6 GB, and TPC-H's factor 3. Default: ${DEFAULT-VALUE}.")
  BigDecimal scale = BigDecimal.ONE;

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Seed of the data. Default: ${DEFAULT-VALUE}.")
  int seed = 1;

  @Option(
      names = "--queries",
      split = ",",
      arity = "1..*",
      paramLabel = "GLOB",
      description = "Names, or globs such as 'skew_*'. Default: all.")
  List<String> queries = List.of("*");

  @Option(
      names = "--peers",
      split = ",",
      arity = "1..*",
      paramLabel = "PEER",
      description =
          "Any of stock, tuned, comet, comet-tuned and broadcast, or none. Default: stock,tuned.")
  List<String> peers = List.of("stock", "tuned");

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Measured runs of each query, after one that is discarded. Default: 2.")
  int runs = 2;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "Give a query up when one run takes longer. Default: ${DEFAULT-VALUE}.")
  int timeoutSeconds = 120;

  @Option(
      names = "--heap",
      paramLabel = "SIZE",
      description = "Heap of each engine's JVM. Default: ${DEFAULT-VALUE}.")
  String heap = "6g";

  @Option(names = "--conf", paramLabel = "K=V", description = "A setting for Evenkeel's JVM only.")
  Map<String, String> conf = new LinkedHashMap<>();

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where generated tables are kept. Default: ${DEFAULT-VALUE}.")
  Path data = cacheHome().resolve("evenkeel").resolve("bench");

  @Option(names = "--json", paramLabel = "FILE", description = "Also write every figure as JSON.")
  @Nullable Path json;

  @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the speedups as SVG.")
  @Nullable Path chart;

  void check() {
    if (scale.compareTo(MIN_SCALE) < 0) {
      throw new UserError("--scale is " + scale + ", but must be at least " + MIN_SCALE);
    }
    if (runs < 1) {
      throw new UserError("--runs is " + runs + ", but must be at least 1");
    }
    if (timeoutSeconds < 1) {
      throw new UserError("--timeout is " + timeoutSeconds + ", but must be at least 1");
    }
    if (!heap.matches("[1-9]\\d*[mMgG]")) {
      throw new UserError("--heap is '" + heap + "', but must be a size such as 6g or 800m");
    }
    checkFile("--json", json);
    checkFile("--chart", chart);
  }

  private static void checkFile(String option, @Nullable Path file) {
    if (file != null && file.toFile().isDirectory()) {
      throw new UserError(option + " names a folder: " + file);
    }
  }

  /** One spelling for each scale, so that 0.10 finds the tables of 0.1. */
  String scaleText() {
    return scale.stripTrailingZeros().toPlainString();
  }

  boolean hasExpectedAnswers() {
    return scale.compareTo(BigDecimal.ONE) == 0 && seed == 1;
  }

  private static Path cacheHome() {
    String configured = System.getenv("XDG_CACHE_HOME");
    return configured == null || configured.isEmpty()
        ? Path.of(System.getProperty("user.home"), ".cache")
        : Path.of(configured);
  }
}
