package io.evenkeel.cli.bench;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.TextTable;
import io.evenkeel.cli.measure.Stage;
import io.evenkeel.cli.output.Staging;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.DoubleFunction;
import org.apache.spark.SparkBuildInfo;
import org.jspecify.annotations.Nullable;

/** A benchmark's results, as tables and as JSON. */
public final class Report {
  private final BenchOptions options;
  private final List<QueryResult> results;

  Report(BenchOptions options, List<QueryResult> results) {
    this.options = options;
    this.results = results;
  }

  public boolean hasMismatch() {
    return results.stream().anyMatch(result -> !result.mismatches().isEmpty());
  }

  public boolean hasFailure() {
    return results.stream()
        .flatMap(result -> result.engines().values().stream())
        .anyMatch(outcome -> outcome.status() == Outcome.Status.FAILED);
  }

  public void publish(PrintWriter out) throws IOException {
    printTimes(out);
    printOutputSizes(out);
    out.println();
    printEvenkeel(out);
    printProblems(out);
    if (options.json != null) {
      write(
          options.json,
          new ObjectMapper().writerWithDefaultPrettyPrinter().writeValueAsString(document()));
    }
    if (options.chart != null) {
      Map<String, Map<Speedup, Double>> rows = new LinkedHashMap<>();
      results.forEach(result -> rows.put(result.query(), result.speedups()));
      rows.put("geometric mean", geometricMeans());
      write(options.chart, Chart.of(rows));
    }
  }

  private static void write(Path file, String text) throws IOException {
    try (Staging staging = new Staging(file)) {
      Files.writeString(staging.path(), text);
      staging.replace();
    }
  }

  private void printTimes(PrintWriter out) {
    out.printf(
        "Scale %s, seed %s, median of %s. Seconds: wall / replay on %s slots / driver, and MB shuffled.%n%n",
        options.scaleText(), options.seed, options.runs, Stage.SLOTS);
    List<List<String>> rows = new ArrayList<>();
    for (QueryResult result : results) {
      List<String> row = new ArrayList<>(List.of(result.query()));
      result.engines().values().forEach(outcome -> row.add(times(outcome)));
      rows.add(row);
    }
    totalWallMillis()
        .forEach((family, totals) -> {
          List<String> row = new ArrayList<>(List.of(family + "_* total"));
          results
              .get(0)
              .engines()
              .keySet()
              .forEach(engine -> row.add(cell(totals.get(engine), Console::seconds)));
          rows.add(row);
        });
    createEngineTable().print(out, rows);
  }

  private void printOutputSizes(PrintWriter out) {
    List<List<String>> rows = new ArrayList<>();
    for (QueryResult result : results) {
      if (result.engines().values().stream().anyMatch(outcome -> outcome.output() != null)) {
        List<String> row = new ArrayList<>(List.of(result.query()));
        for (Outcome outcome : result.engines().values()) {
          OutputSize output = outcome.output();
          row.add(output == null ? "-" : output.formatCell());
        }
        rows.add(row);
      }
    }
    if (!rows.isEmpty()) {
      out.printf("%nWritten tables: MB / files.%n%n");
      createEngineTable().print(out, rows);
    }
  }

  /** A table with a column for the query's name and one for each engine. */
  private TextTable createEngineTable() {
    List<String> header = new ArrayList<>(List.of("query"));
    results.get(0).engines().keySet().forEach(engine -> header.add(engine.label()));
    return new TextTable(header, column -> column > 0);
  }

  /** For each family of queries, the engines that finished all of them. */
  private Map<String, Map<Engine, Double>> totalWallMillis() {
    Map<String, Map<Engine, Double>> totals = new LinkedHashMap<>();
    for (QueryResult result : results) {
      Map<Engine, Double> ofFamily =
          totals.computeIfAbsent(
              Query.familyOf(result.query()), family -> new EnumMap<>(Engine.class));
      result
          .engines()
          .forEach((engine, outcome) ->
              ofFamily.merge(
                  engine, requireNonNullElse(outcome.wallMillis(), Double.NaN), Double::sum));
    }
    totals.values().forEach(ofFamily -> ofFamily.values().removeIf(total -> total.isNaN()));
    return totals;
  }

  private void printEvenkeel(PrintWriter out) {
    out.printf("Evenkeel. Speedups: wall / replay. Load: the busiest join task, in shares.%n%n");
    List<List<String>> rows = new ArrayList<>();
    for (QueryResult result : results) {
      Outcome evenkeel = result.evenkeel();
      List<String> row = speedupRow(result.query(), result.speedups());
      row.add(cell(evenkeel.worstLoad(), Console::times));
      row.add(evenkeel.runs().isEmpty() ? "-" : evenkeel.runs().get(0).joins().describe());
      row.add(verdict(result));
      rows.add(row);
    }
    rows.add(speedupRow("geometric mean", geometricMeans()));
    List<String> header =
        List.of("query", "over faster Spark", "over best peer", "load", "joins", "rows");
    new TextTable(header, column -> column >= 1 && column <= 3).print(out, rows);
  }

  private void printProblems(PrintWriter out) {
    List<String> problems = new ArrayList<>();
    for (QueryResult result : results) {
      result.mismatches().forEach(mismatch -> problems.add(result.query() + ": " + mismatch));
      for (Map.Entry<Engine, Outcome> entry : result.engines().entrySet()) {
        String problem = entry.getValue().problem();
        if (problem != null) {
          problems.add(result.query() + ": " + entry.getKey().label() + " " + problem);
        }
      }
    }
    if (!problems.isEmpty()) {
      out.println();
      problems.forEach(problem -> out.println(Console.escape(problem)));
    }
  }

  private Map<String, Object> document() {
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("scale", options.scale);
    document.put("seed", options.seed);
    document.put("runs", options.runs);
    document.put("timeoutSeconds", options.timeoutSeconds);
    document.put("heap", options.heap);
    document.put("slots", Stage.SLOTS);
    document.put("conf", options.conf);
    document.put("spark", SparkBuildInfo.spark_version());
    document.put("java", Runtime.version().toString());
    document.put("geometricMeans", geometricMeans());
    document.put("totalWallMillis", totalWallMillis());
    document.put("queries", results);
    return document;
  }

  private Map<Speedup, Double> geometricMeans() {
    return Speedup.each(speedup -> speedup.geometricMean(results));
  }

  private static String times(Outcome outcome) {
    return switch (outcome.status()) {
      case TIMED_OUT -> "timed out";
      case FAILED -> "failed";
      case FINISHED ->
          String.join(
              " / ",
              cell(outcome.wallMillis(), Console::seconds),
              cell(outcome.replayMillis(), Console::seconds),
              cell(outcome.driverMillis(), Console::seconds),
              cell(
                  outcome.shuffleBytes(),
                  bytes -> String.format(Locale.ROOT, "%.1f", bytes / 1e6)));
    };
  }

  private static List<String> speedupRow(String label, Map<Speedup, Double> speedups) {
    return new ArrayList<>(
        List.of(
            label,
            pair(speedups, Speedup.WALL_OVER_FASTER_SPARK, Speedup.REPLAY_OVER_FASTER_SPARK),
            pair(speedups, Speedup.WALL_OVER_BEST_PEER, Speedup.REPLAY_OVER_BEST_PEER)));
  }

  private static String pair(Map<Speedup, Double> speedups, Speedup wall, Speedup replay) {
    return cell(speedups.get(wall), Console::times)
        + " / "
        + cell(speedups.get(replay), Console::times);
  }

  private static String verdict(QueryResult result) {
    if (!result.mismatches().isEmpty()) {
      return "DIFFER";
    }
    if (!result.checked() || result.evenkeel().runs().isEmpty()) {
      return "not checked";
    }
    return result.expected() == null ? "as the peers'" : "as expected";
  }

  private static String cell(@Nullable Double value, DoubleFunction<String> format) {
    return value == null ? "-" : format.apply(value);
  }
}
