package io.evenkeel.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.cli.console.Console;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** The command's end of a {@link Worker}. */
final class WorkerProcess implements AutoCloseable {
  private static final int EXIT_WAIT_SECONDS = 30;

  private final ObjectMapper json = new ObjectMapper();
  private final Console console;
  private final Process process;
  private final BufferedReader output;

  WorkerProcess(Worker.Job job, String heap, List<Path> extraJars, Console console)
      throws IOException {
    this.console = console;
    ProcessBuilder builder =
        new ProcessBuilder(command(heap, extraJars)).redirectError(ProcessBuilder.Redirect.INHERIT);
    // Comet's native library has a log of its own.
    builder.environment().putIfAbsent("COMET_LOG_LEVEL", "ERROR");
    process = builder.start();
    output = process.inputReader(UTF_8);
    Writer input = process.outputWriter(UTF_8);
    input.write(json.writeValueAsString(job) + "\n");
    input.flush();
  }

  private static List<String> command(String heap, List<Path> extraJars) {
    StringBuilder classpath = new StringBuilder(System.getProperty("java.class.path"));
    extraJars.forEach(jar -> classpath.append(File.pathSeparator).append(jar));

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    // This JVM's options open the modules that Spark needs. The method's come later, and so win.
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of("-Xms" + heap, "-Xmx" + heap, "-XX:+AlwaysPreTouch", "-Duser.timezone=UTC"));
    command.addAll(List.of("-cp", classpath.toString(), Worker.class.getName()));
    return command;
  }

  /** Waits for the next query's outcome. None follows one that did not finish. */
  Outcome next() throws IOException, InterruptedException {
    for (String line = output.readLine(); line != null; line = output.readLine()) {
      if (line.startsWith(Worker.OUTCOME_PREFIX)) {
        return json.readValue(line.substring(Worker.OUTCOME_PREFIX.length()), Outcome.class);
      }
      console.err().println(line);
    }
    return Outcome.failed("its JVM exited with status " + process.waitFor());
  }

  /** Returns once the JVM is gone, so that it takes nothing from the next engine. */
  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process
        .onExit()
        .completeOnTimeout(process, EXIT_WAIT_SECONDS, TimeUnit.SECONDS)
        .thenCompose(lingering -> lingering.destroyForcibly().onExit())
        .join();
  }
}
