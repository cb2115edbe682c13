package io.evenkeel.cli;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.input.Tables;
import io.evenkeel.cli.output.OutputFile;
import io.evenkeel.cli.output.OutputFile.IfExists;
import io.evenkeel.cli.output.TextResult;
import io.evenkeel.cli.script.Script;
import io.evenkeel.cli.script.Statement;
import io.evenkeel.cli.session.EmbeddedSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "run",
    sortOptions = false,
    description = "Runs a SQL script over files, and prints or writes the result.")
final class RunCommand implements Callable<Integer> {
  private final Console console;

  @Mixin JobOptions job = new JobOptions();

  @Option(
      names = "--output",
      paramLabel = "PATH",
      description = "Write the result here, as .parquet, .orc, .csv, .tsv or .json.")
  @Nullable Path output;

  @Option(names = "--overwrite", description = "Replace the output if it exists.")
  boolean overwrite;

  RunCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Script script = Script.read(job.script);
    Tables tables = job.tables();
    if (output == null) {
      print(script, tables);
    } else {
      write(script, tables, output);
    }
    return Main.OK;
  }

  private void print(Script script, Tables tables) {
    try (EmbeddedSpark spark = job.startSpark()) {
      List<TextResult> results = new ArrayList<>();
      execute(spark, script, tables, rows -> results.add(new TextResult(rows)));
      for (int i = 0; i < results.size(); i++) {
        if (i > 0) {
          console.out().println();
        }
        results.get(i).print(console.out());
      }
    }
  }

  private void write(Script script, Tables tables, Path path) throws IOException {
    long results = script.statements().stream().filter(s -> s.kind().returnsRows()).count();
    if (results != 1) {
      throw new UserError(
          "--output needs exactly one statement that returns rows, but %s has %d"
              .formatted(job.script, results));
    }
    job.master().checkSharesFiles("--output");
    List<Path> inputs = new ArrayList<>(tables.paths());
    inputs.add(job.script);
    try (OutputFile file =
            new OutputFile(path, overwrite ? IfExists.REPLACE : IfExists.FAIL, inputs);
        EmbeddedSpark spark = job.startSpark()) {
      execute(spark, script, tables, file::write);
      file.publish();
    }
  }

  private void execute(
      EmbeddedSpark spark, Script script, Tables tables, Consumer<Dataset<Row>> onResult) {
    script.checkSyntax(spark.session());
    tables.register(spark, console);
    for (Statement statement : script.statements()) {
      Runnable work =
          () -> {
            Dataset<Row> rows = statement.submit(spark.session());
            if (statement.kind().returnsRows()) {
              onResult.accept(rows);
            }
          };
      statement.blame(() -> spark.withProgress(statement.place(), work));
    }
  }
}
