package io.evenkeel.cli;

import io.evenkeel.cli.bench.BenchOptions;
import io.evenkeel.cli.bench.Benchmark;
import io.evenkeel.cli.bench.Report;
import io.evenkeel.cli.console.Console;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "bench",
    sortOptions = false,
    description = "Runs the join benchmark on Evenkeel and its peers.")
final class BenchCommand implements Callable<Integer> {
  private final Console console;

  @Mixin BenchOptions options = new BenchOptions();

  BenchCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Report report = new Benchmark(options, console).run();
    report.publish(console.out());
    if (report.hasMismatch()) {
      return Main.ROWS_DIFFER;
    }
    return report.hasFailure() ? Main.FAILED : Main.OK;
  }
}
