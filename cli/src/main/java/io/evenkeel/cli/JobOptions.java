package io.evenkeel.cli;

import io.evenkeel.cli.input.Tables;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.cli.session.Master;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A user's job: a script, its tables and its settings. */
final class JobOptions {
  @Parameters(paramLabel = "SCRIPT", description = "SQL statements, separated by semicolons.")
  Path script = Path.of("");

  @Option(
      names = "--table",
      paramLabel = "NAME=PATH",
      description = "A Parquet, ORC, CSV or JSON file or folder, as the view NAME.")
  List<String> tableOptions = new ArrayList<>();

  @Option(
      names = "--type",
      paramLabel = "TABLE.COLUMN=TYPE",
      description = "The SQL type of a CSV or JSON column, in place of the inferred one.")
  Map<String, String> typeOptions = new LinkedHashMap<>();

  @Option(names = "--conf", paramLabel = "K=V", description = "A Spark or Evenkeel setting.")
  Map<String, String> conf = new LinkedHashMap<>();

  @Option(
      names = "--master",
      paramLabel = "URL",
      description =
          "A standalone cluster to run on, as spark://HOST:PORT. Default: ${DEFAULT-VALUE}.")
  String masterUrl = "local[*]";

  Master master() {
    return new Master(masterUrl);
  }

  Tables tables() {
    Tables tables = new Tables(tableOptions, typeOptions);
    if (tables.haveText()) {
      master().checkSharesFiles("a CSV or JSON table");
    }
    return tables;
  }

  EmbeddedSpark startSpark() {
    return new EmbeddedSpark(EmbeddedSpark.withEvenkeel(master().settings(conf)));
  }
}
