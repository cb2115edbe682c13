package io.evenkeel.cli.bench;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.output.Staging;
import io.evenkeel.cli.session.EmbeddedSpark;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The generated tables of one scale and seed. A table's folder exists only once it is whole. */
final class TableCache {
  private final BenchOptions options;
  private final Console console;

  TableCache(BenchOptions options, Console console) {
    this.options = options;
    this.console = console;
  }

  /** Generates those of {@code tables} that are missing. */
  void provide(Collection<Table> tables) throws IOException {
    List<Table> missing =
        tables.stream()
            .flatMap(table -> Stream.concat(table.sources().stream(), Stream.of(table)))
            .distinct()
            .filter(table -> !Files.exists(folder(table)))
            .toList();
    if (!missing.isEmpty()) {
      console.note(
          "generating "
              + String.join(", ", missing.stream().map(Table::name).toList())
              + " in "
              + root());
      try (EmbeddedSpark spark = new EmbeddedSpark(Map.of("spark.sql.session.timeZone", "UTC"))) {
        for (Table table : missing) {
          generate(spark, table);
        }
      }
    }
  }

  private void generate(EmbeddedSpark spark, Table table) throws IOException {
    for (Table source : table.sources()) {
      spark
          .session()
          .read()
          .parquet(folder(source).toString())
          .createOrReplaceTempView(source.name());
    }
    try (Staging staging = new Staging(folder(table))) {
      spark.withProgress(
          table.name(),
          () -> table.rows(spark.session(), options).write().parquet(staging.path().toString()));
      staging.publish();
    } catch (FileAlreadyExistsException e) {
      // Fine if another benchmark has made the same table meanwhile.
      if (!Files.isDirectory(folder(table))) {
        throw e;
      }
    }
  }

  Path folder(Table table) {
    return root().resolve(table.name());
  }

  private Path root() {
    return options
        .data
        .toAbsolutePath()
        .resolve("scale-" + options.scaleText() + "-seed-" + options.seed);
  }
}
