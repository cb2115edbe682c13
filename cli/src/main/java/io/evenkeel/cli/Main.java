package io.evenkeel.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.Failures;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The entry point, which turns every failure into one message and an exit status. */
@Command(
    name = "evenkeel",
    description = "Runs SQL on an embedded Spark, with Evenkeel's joins, and diagnoses event logs.",
    synopsisSubcommandLabel = "COMMAND")
public final class Main {
  static final int OK = 0;
  static final int ROWS_DIFFER = 1;
  static final int CHECK_FAILED = 1;
  static final int FAILED = 2;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  private Main() {}

  public static void main(String[] args) {
    Console console =
        new Console(
            new PrintWriter(System.out, false, UTF_8), new PrintWriter(System.err, true, UTF_8));
    System.exit(run(console, args));
  }

  public static int run(Console console, String... args) {
    CommandLine commands =
        new CommandLine(new Main())
            .addSubcommand(new DemoCommand(console))
            .addSubcommand(new RunCommand(console))
            .addSubcommand(new CompareCommand(console))
            .addSubcommand(new DoctorCommand(console))
            .addSubcommand(
                new CommandLine(new LayoutCommand(console))
                    .addSubcommand(new LayoutApplyCommand(console)))
            .addSubcommand(new BenchCommand(console))
            .setExpandAtFiles(false)
            .setOut(console.out())
            .setErr(console.err())
            .setExecutionExceptionHandler((failure, command, parsed) -> fail(console, failure));
    try {
      return commands.execute(args);
    } catch (VirtualMachineError | LinkageError failure) {
      // Left alone, the JVM would exit with 1, which says that rows differ.
      return fail(console, failure);
    } finally {
      console.out().flush();
    }
  }

  private static int fail(Console console, Throwable failure) {
    console.note(Failures.describe(failure));
    if (Boolean.getBoolean("evenkeel.trace")) {
      failure.printStackTrace(console.err());
    }
    return FAILED;
  }
}
