package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.testing.TestSpark;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Starts programs of a whole Spark distribution, on loopback, and stops them and their children.
 */
final class Distribution implements AutoCloseable {
  /** Names the environment of conda-forge's {@code pyspark} and {@code openjdk=17}. */
  static final String VARIABLE = "PYSPARK_PREFIX";

  static final String EXTENSION = "spark.sql.extensions=io.evenkeel.EvenkeelExtension";

  private static final int TIMEOUT_SECONDS = 300;

  private final Path bin = Path.of(System.getenv(VARIABLE), "bin");
  private final Path folder = TestSpark.newDirectory();
  private final List<Process> started = new ArrayList<>();

  /** A program that has been started, and the file with all that it prints. */
  record Program(Process process, Path log) {
    /** Waits for a line of its output, and gives what the pattern's group matched. */
    String await(String pattern) throws IOException, InterruptedException {
      for (int tenths = 0; tenths < 10 * TIMEOUT_SECONDS && process.isAlive(); tenths++) {
        Matcher found = Pattern.compile(pattern).matcher(Files.readString(log));
        if (found.find()) {
          return found.group(1);
        }
        Thread.sleep(100);
      }
      throw new AssertionError("No " + pattern + " in " + Files.readString(log));
    }

    String output() throws IOException, InterruptedException {
      boolean ended = process.waitFor(TIMEOUT_SECONDS, TimeUnit.SECONDS);
      assertThat(ended && process.exitValue() == 0).as("%s", Files.readString(log)).isTrue();
      return Files.readString(log);
    }
  }

  Path folder() {
    return folder;
  }

  /** Starts a program with a jar of ours and its one setting. */
  Program submit(String program, String jar, String... arguments) throws IOException {
    return start(Map.of(), command(program, jar, arguments));
  }

  static List<String> command(String program, String jar, String... arguments) {
    List<String> command =
        new ArrayList<>(
            List.of(
                program,
                "--jars",
                jar,
                "--conf",
                EXTENSION,
                "--conf",
                "spark.ui.enabled=false",
                "--conf",
                "spark.default.parallelism=8"));
    command.addAll(List.of(arguments));
    return command;
  }

  static String jar(String module) throws IOException {
    try (Stream<Path> files = Files.list(Path.of("..", module, "target"))) {
      return files
          .filter(file -> file.getFileName().toString().matches("evenkeel-spark.*\\d[.]jar"))
          .findFirst()
          .orElseThrow()
          .toAbsolutePath()
          .normalize()
          .toString();
    }
  }

  /** Runs a script as the client of a new Spark Connect server. */
  Program connect(String script) throws IOException, InterruptedException {
    String port =
        submit(
                "spark-submit",
                jar("spark"),
                "--class",
                "org.apache.spark.sql.connect.service.SparkConnectServer",
                "--conf",
                "spark.connect.grpc.binding.address=127.0.0.1",
                "--conf",
                "spark.connect.grpc.binding.port=0",
                "spark-internal")
            .await("Spark Connect server started at: .*:(\\d+)\\s");
    return start(Map.of("SPARK_REMOTE", "sc://127.0.0.1:" + port), List.of("python", script));
  }

  Program start(Map<String, String> environment, List<String> command) throws IOException {
    Path log = folder.resolve(started.size() + ".log");
    List<String> resolved = new ArrayList<>(command);
    resolved.set(0, bin.resolve(command.get(0)).toString());
    ProcessBuilder builder =
        new ProcessBuilder(resolved)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder
        .environment()
        .putAll(
            Map.of(
                "SPARK_LOCAL_IP",
                "127.0.0.1",
                "JAVA_HOME",
                bin.resolveSibling("lib/jvm").toString(),
                "PYSPARK_PYTHON",
                bin.resolve("python").toString(),
                "SPARK_SCALA_VERSION",
                "2.13"));
    builder
        .environment()
        .merge("PATH", bin.toString(), (path, ours) -> ours + File.pathSeparator + path);
    builder.environment().putAll(environment);
    started.add(builder.start());
    return new Program(started.getLast(), log);
  }

  @Override
  public void close() {
    for (Process process : started) {
      process.descendants().forEach(ProcessHandle::destroyForcibly);
      process.destroyForcibly().onExit().join();
    }
  }
}
