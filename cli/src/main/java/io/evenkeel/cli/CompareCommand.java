package io.evenkeel.cli;

import io.evenkeel.cli.compare.Comparison;
import io.evenkeel.cli.compare.ComparisonPage;
import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.doctor.HtmlFile;
import io.evenkeel.cli.input.Tables;
import io.evenkeel.cli.script.Script;
import io.evenkeel.cli.script.Statement;
import io.evenkeel.cli.script.StatementKind;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.core.settings.Setting;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "compare",
    sortOptions = false,
    description = "Runs each query with Evenkeel off and on, and compares rows and times.")
final class CompareCommand implements Callable<Integer> {
  private final Console console;
  private final Map<Statement, Comparison> comparisons = new LinkedHashMap<>();

  @Mixin JobOptions job = new JobOptions();
  @Mixin PageOption page = new PageOption();

  CompareCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    HtmlFile report = page.file();
    Script script = Script.read(job.script);
    Tables tables = job.tables();
    try (EmbeddedSpark spark = job.startSpark()) {
      script.checkSyntax(spark.session());
      checkComparable(script);
      tables.register(spark, console);
      unsetModeSettings(spark, "--conf");
      for (Statement statement : script.statements()) {
        statement.blame(() -> execute(spark, statement));
      }
    }
    String gap = "";
    for (Map.Entry<Statement, Comparison> entry : comparisons.entrySet()) {
      console.out().println(gap + Console.escape(entry.getKey().place()));
      entry.getValue().print(console.out());
      gap = System.lineSeparator();
    }
    report.write(ComparisonPage.of(comparisons.values()), console);
    boolean equal = comparisons.values().stream().allMatch(Comparison::rowsAreEqual);
    return equal ? Main.OK : Main.ROWS_DIFFER;
  }

  private void checkComparable(Script script) {
    for (Statement statement : script.statements()) {
      if (statement.kind() == StatementKind.WRITE) {
        throw new UserError(
            statement.place()
                + ": compare refuses statements that may write or cache; it takes queries, SET,"
                + " USE and temporary views");
      }
    }
    if (script.statements().stream().noneMatch(s -> s.kind() == StatementKind.QUERY)) {
      throw new UserError(job.script + " has no query to compare");
    }
  }

  private void execute(EmbeddedSpark spark, Statement statement) {
    switch (statement.kind()) {
      case QUERY -> comparisons.put(statement, Comparison.run(spark, statement));
      case SESSION -> {
        statement.submit(spark.session());
        unsetModeSettings(spark, statement.place());
      }
      case INSPECTION, WRITE -> console.note(statement.place() + ": skipped, as it is no query");
    }
  }

  private void unsetModeSettings(EmbeddedSpark spark, String source) {
    for (String key : List.of(Setting.MODE.key(), Setting.ENABLED.key())) {
      if (spark.session().sessionState().conf().contains(key)) {
        console.note(source + ": " + key + " is ignored, as compare switches it itself");
        spark.session().conf().unset(key);
      }
    }
  }
}
