package io.evenkeel.cli;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.layout.AdviceReport;
import io.evenkeel.doctor.layout.LayoutAdvisor;
import io.evenkeel.doctor.layout.WorkloadAdvice;
import io.evenkeel.doctor.report.JsonReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "layout",
    sortOptions = false,
    description = "Says from event logs which tables to bucket, cluster or analyze.")
final class LayoutCommand implements Callable<Integer> {
  private final Console console;

  @Parameters(
      paramLabel = "LOG",
      arity = "0..1",
      description = "An event log, a folder of them, or a history server's zip file.")
  @Nullable Path log;

  @Option(names = "--json", description = "Print JSON in place of text.")
  boolean json;

  @Option(
      names = "--min-saved",
      paramLabel = "SECONDS",
      description =
          "Advise changes that save this much. Default: 1 s, or 5%% of their queries if that is more.")
  @Nullable Double minSaved;

  LayoutCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (log == null) {
      throw new UserError("layout needs an event log or a folder of them, or the word apply");
    }
    WorkloadAdvice advice =
        LayoutAdvisor.advise(
            log,
            Tolerances.of("--min-saved", minSaved),
            problem -> console.note("skipped: " + problem));
    if (json) {
      JsonReport.write(advice, console.out());
    } else {
      new AdviceReport(console.out()).print(advice);
    }
    return Main.OK;
  }
}
