package io.evenkeel.cli.input;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.session.EmbeddedSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;

/** The tables of a command, which its script sees as temporary views. */
public final class Tables {
  private final Map<String, TableSource> sources = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, Map<String, DataType>> statedTypes = new HashMap<>();

  /** Checks all that can be checked without Spark, which takes seconds to start. */
  public Tables(List<String> tableOptions, Map<String, String> typeOptions) {
    for (String option : tableOptions) {
      TableSource source = TableSource.parse(option);
      if (sources.put(source.name(), source) != null) {
        throw new UserError("table " + source.name() + " is given twice");
      }
    }
    typeOptions.forEach(this::stateType);
  }

  /** The files too, since those in a folder may be links that lead out of it. */
  public List<Path> paths() {
    return sources.values().stream()
        .flatMap(source -> Stream.concat(Stream.of(source.path()), source.files().stream()))
        .toList();
  }

  /** Those are read through a copy in this machine's scratch folder. */
  public boolean haveText() {
    return sources.values().stream().anyMatch(source -> source.format().isText());
  }

  /** The user named one path, so Spark must not take its brackets or stars for a pattern. */
  public static String literal(String path) {
    return path.replaceAll("[\\\\*?\\[\\]{}]", "\\\\$0");
  }

  public void register(EmbeddedSpark spark, Console console) {
    for (TableSource source : sources.values()) {
      try {
        read(source, spark, console).createTempView("`" + source.name() + "`");
      } catch (Exception e) { // Scala throws checked exceptions that Java cannot see.
        throw new UserError("table " + source.name(), e);
      }
    }
  }

  private Dataset<Row> read(TableSource source, EmbeddedSpark spark, Console console)
      throws IOException {
    if (source.format().isText()) {
      return new TextTableLoader(source, statedTypes.getOrDefault(source.name(), Map.of()), console)
          .load(spark);
    }
    String literal = literal(source.path().toAbsolutePath().toString());
    return spark.session().read().format(source.format().sparkName()).load(literal);
  }

  private void stateType(String column, String type) {
    String[] parts = column.split("\\.", 2);
    TableSource source = sources.get(parts[0]);
    if (parts.length < 2 || source == null || !source.format().isText()) {
      throw new UserError("--type takes TABLE.COLUMN of a CSV or JSON table, not '" + column + "'");
    }
    try {
      statedTypes
          .computeIfAbsent(source.name(), name -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER))
          .put(parts[1], DataType.fromDDL(type));
    } catch (Exception e) {
      throw new UserError("--type " + column, e);
    }
  }
}
