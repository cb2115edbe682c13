package io.evenkeel.cli.compare;

import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.TextTable;
import io.evenkeel.cli.measure.Measurement;
import io.evenkeel.cli.measure.Median;
import io.evenkeel.cli.measure.Stage;
import io.evenkeel.cli.script.Statement;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.spark.ui.LiveDoctor;
import java.io.PrintWriter;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The runs of one query with Evenkeel off and on. Warm-up runs count for rows, not for time. */
public final class Comparison {
  /** Below this, class loading and the JIT compiler would decide which way looks faster. */
  private static final Duration SHORT_QUERY = Duration.ofSeconds(20);

  /** Below this, more runs cost little, and a single one is mostly noise. */
  private static final Duration VERY_SHORT_QUERY = Duration.ofSeconds(3);

  /** A trial is short, and small losses in it stand for large ones at full size. */
  private static final Tolerance TOLERANCE = new Tolerance(100, Tolerance.DEFAULT.share());

  private final List<Measurement<Digest>> off = new ArrayList<>();
  private final List<Measurement<Digest>> on = new ArrayList<>();
  private final Map<Mode, Diagnosis> lastDiagnoses = new EnumMap<>(Mode.class);
  private int warmUps;

  private Comparison() {}

  /** The shorter the query proves, the more often it runs. */
  public static Comparison run(EmbeddedSpark spark, Statement query) {
    Comparison comparison = new Comparison();
    if (comparison.runRound(spark, query).compareTo(SHORT_QUERY) < 0) {
      comparison.warmUps = 1;
      if (comparison.runRound(spark, query).compareTo(VERY_SHORT_QUERY) < 0) {
        comparison.runRound(spark, query);
        comparison.runRound(spark, query);
      }
    }
    return comparison;
  }

  /**
   * Runs both ways and returns the longer time. The order swaps each round, as the way that runs
   * second finds warmer caches.
   */
  private Duration runRound(EmbeddedSpark spark, Statement query) {
    long longestMillis = 0;
    boolean offFirst = off.size() % 2 == 0;
    for (Mode mode : offFirst ? List.of(Mode.OFF, Mode.ON) : List.of(Mode.ON, Mode.OFF)) {
      LiveDoctor doctor = new LiveDoctor(spark.session().sparkContext(), TOLERANCE);
      Measurement<Digest> run = spark.withListener(doctor, () -> mode.run(spark, query));
      lastDiagnoses.put(mode, doctor.diagnosis());
      runs(mode).add(run);
      longestMillis = Math.max(longestMillis, run.wallMillis());
    }
    return Duration.ofMillis(longestMillis);
  }

  Diagnosis diagnosis(Mode mode) {
    return requireNonNull(lastDiagnoses.get(mode));
  }

  public boolean rowsAreEqual() {
    return allAgreeOn(Digest::rows) && allAgreeOn(Digest::checksum);
  }

  public void print(PrintWriter out) {
    List<String> header =
        List.of("", "rows", "seconds", "median task", "longest task", "tasks", "joins");
    new TextTable(header, column -> column >= 1 && column <= 5)
        .print(out, List.of(row(Mode.OFF), row(Mode.ON)));
    out.printf(
        "%nSpeedup: %s (%s). Task times are those of the slowest join stage.%n%s%n",
        Console.times(wallMillis(Mode.OFF) / wallMillis(Mode.ON)), method(), verdict());
  }

  private List<String> row(Mode mode) {
    Measurement<Digest> last = runs(mode).get(runs(mode).size() - 1);
    List<String> row = new ArrayList<>();
    row.add(mode.label());
    row.add(String.format(Locale.ROOT, "%,d", last.result().rows()));
    row.add(Console.seconds(wallMillis(mode)));
    row.addAll(
        last.stages().stream()
            .filter(stage -> stage.load() != null)
            .max(Comparator.comparingLong(Stage::longestTaskMillis))
            .map(Comparison::spread)
            .orElse(List.of("-", "-", "-")));
    row.add(last.joins().describe());
    return row;
  }

  private static List<String> spread(Stage stage) {
    return List.of(
        Console.seconds((double) stage.medianTaskMillis()),
        Console.seconds((double) stage.longestTaskMillis()),
        String.valueOf(stage.tasks()));
  }

  private String method() {
    int timed = off.size() - warmUps;
    return (timed == 1 ? "one run" : "median of " + timed + " runs")
        + (warmUps == 0 ? " each way" : " each way, after a warm-up");
  }

  private String verdict() {
    if (rowsAreEqual()) {
      return "The rows are equal.";
    }
    String verdict;
    if (!allAgreeOn(Digest::rows)) {
      verdict = "The rows DIFFER in number.";
    } else if (allAgreeOn(Digest::checksumWithoutFloats)) {
      verdict =
          "The rows DIFFER, but only in floating-point values. Spark adds those up in no fixed"
              + " order; round them, or cast to DECIMAL before summing, and compare again.";
    } else {
      verdict = "The rows DIFFER in their values.";
    }
    boolean unstable = off.stream().map(Measurement::result).distinct().count() > 1;
    return unstable ? verdict + " They also differ between runs with Evenkeel off." : verdict;
  }

  private boolean allAgreeOn(ToLongFunction<Digest> figure) {
    return Stream.concat(off.stream(), on.stream())
            .map(Measurement::result)
            .mapToLong(figure)
            .distinct()
            .count()
        == 1;
  }

  private double wallMillis(Mode mode) {
    return Median.of(runs(mode).subList(warmUps, runs(mode).size()), Measurement::wallMillis);
  }

  private List<Measurement<Digest>> runs(Mode mode) {
    return mode == Mode.OFF ? off : on;
  }
}
