package io.evenkeel.cli;

import io.evenkeel.cli.compare.Comparison;
import io.evenkeel.cli.compare.ComparisonPage;
import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.doctor.HtmlFile;
import io.evenkeel.cli.measure.Stage;
import io.evenkeel.cli.script.Script;
import io.evenkeel.cli.script.Statement;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.cli.session.Resources;
import java.io.IOException;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.SparkSession;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "demo", description = "Runs a skewed join with Evenkeel off and on.")
final class DemoCommand implements Callable<Integer> {
  private static final String JOB =
      """
      SELECT e.event_id, e.amount, e.url, u.name, u.country
      FROM events e LEFT JOIN users u ON e.user_id = u.user_id
      """;

  private final Console console;

  @Mixin PageOption page = new PageOption();

  DemoCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    HtmlFile report = page.file();
    PrintWriter out = console.out();
    out.printf(
        "A nightly job joins 8 million events to 2 million users. Visitors who are not signed%n"
            + "in, 40%% of the events, all have the user '-1'. Spark plans for %d slots.%n%n%s%n",
        Stage.SLOTS, JOB.indent(2));
    out.flush();

    // With as many partitions as a laptop has cores, there would be no straggler to see.
    Map<String, String> cluster = Map.of("spark.default.parallelism", String.valueOf(Stage.SLOTS));
    try (EmbeddedSpark spark = new EmbeddedSpark(EmbeddedSpark.withEvenkeel(cluster))) {
      generate(spark, "users");
      generate(spark, "events");
      Statement job = Script.parse("demo", JOB).statements().get(0);
      Comparison comparison = Comparison.run(spark, job);
      comparison.print(out);
      report.write(ComparisonPage.of(List.of(comparison)), console);
      return comparison.rowsAreEqual() ? Main.OK : Main.ROWS_DIFFER;
    }
  }

  private static void generate(EmbeddedSpark spark, String table) {
    SparkSession session = spark.session();
    String sql = Resources.text(DemoCommand.class, "demo-" + table + ".sql").orElseThrow();
    String folder = EmbeddedSpark.newScratchFolder().resolve(table).toString();
    spark.withProgress("making " + table, () -> session.sql(sql).write().parquet(folder));
    session.read().parquet(folder).createOrReplaceTempView(table);
  }
}
