package io.evenkeel.doctor.report;

import static java.util.stream.Collectors.joining;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.change.QueryChange;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Units;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** The sentences and tables that are the same in every form of report. */
public final class Wording {
  private static final int MAX_STAGES = 6;
  private static final int MAX_NAME_LENGTH = 100;

  private Wording() {}

  public static String application(Diagnosis diagnosis) {
    String version = diagnosis.sparkVersion().isEmpty() ? "" : "Spark " + diagnosis.sparkVersion();
    return Stream.of(diagnosis.name(), diagnosis.id(), version)
        .filter(part -> !part.isEmpty())
        .collect(joining(", "));
  }

  public static String query(QueryReport query) {
    String name = query.description().strip().replaceAll("\\s+", " ");
    String state =
        switch (query.state()) {
          case SUCCEEDED -> "";
          case RUNNING -> " so far";
          case FAILED -> ", failed";
        };
    return "Query %s (%s%s): %s"
        .formatted(
            query.id(),
            Units.duration(query.millis()),
            state,
            Units.shortened(name, MAX_NAME_LENGTH));
  }

  public static String operator(OperatorReport operator) {
    return operator.title()
        + (operator.stageId() == OperatorReport.NO_STAGE ? "" : ", stage " + operator.stageId());
  }

  /** Its worst finding, or else that it has none. */
  static String headline(OperatorReport operator) {
    return operator.findings().stream()
        .findFirst()
        .map(worst -> worst.cause().headline())
        .orElse(operator.hotKeys().isEmpty() ? "Healthy" : "Hot keys, handled");
  }

  /** What each of the two logs lacks. */
  public static List<String> notes(Change change) {
    return Stream.concat(
            change.before().notes().stream().map(note -> "Before: " + note),
            change.after().notes().stream().map(note -> "After: " + note))
        .toList();
  }

  public static String unpaired(QueryReport query) {
    return "Only before: " + query(query);
  }

  public static String gain(Fix fix) {
    return fix.gain()
        .map(gain -> "Expected gain: " + gain.describe() + ".")
        .orElse(fix.kind() == Fix.Kind.ADVICE ? "" : "On these slots, expect no gain in time.");
  }

  public static Table hotKeys(List<HotKey> keys) {
    List<List<String>> rows = new ArrayList<>();
    for (HotKey key : keys) {
      String name =
          key.values().isEmpty()
              ? "key " + (rows.size() + 1)
              : key.values().stream().map(value -> "'" + value + "'").collect(joining(", "));
      rows.add(
          List.of(
              key.isNull() ? "NULL" : name,
              Units.percent(key.share()),
              keyRows(key.leftRows()),
              keyRows(key.rightRows()),
              keyRows(key.outputRows())));
    }
    return new Table(List.of("hot key", "share", "left rows", "right rows", "output rows"), rows);
  }

  /** Empty if no value is hidden. */
  public static String hiddenValues(List<HotKey> keys) {
    return keys.stream().anyMatch(key -> !key.isNull() && key.values().isEmpty())
        ? "To see the values, run the job with " + Setting.SHOW_KEYS.key() + "=true."
        : "";
  }

  public static Table figures(QueryChange change) {
    List<List<String>> rows = new ArrayList<>();
    BiConsumer<String, Function<QueryReport, String>> add =
        (label, figure) ->
            rows.add(List.of(label, figure.apply(change.before()), figure.apply(change.after())));
    add.accept("time", query -> Units.duration(query.millis()));
    add.accept("findings", Wording::causes);
    for (QueryChange.Pair join : change.joins()) {
      rows.add(List.of("join", operator(join.before()), operator(join.after())));
    }
    for (QueryChange.RowCount count : change.rowCounts()) {
      String after =
          Units.count(count.after()) + (count.after() == count.before() ? "" : " (differs)");
      rows.add(List.of("rows of " + count.of(), Units.count(count.before()), after));
    }
    return new Table(List.of("", "before", "after"), rows);
  }

  /** The longest stages of each run. Spread is the longest task over the median one. */
  public static Table stages(QueryChange change) {
    List<List<String>> rows = new ArrayList<>(stages("before", change.before()));
    rows.addAll(stages("after", change.after()));
    return new Table(
        List.of("run", "stage", "time", "tasks", "median task", "longest task", "spread"), rows);
  }

  public static String saving(QueryChange change) {
    long saved = change.savedMillis();
    return "%s %s.%s"
        .formatted(
            Units.duration(Math.abs(saved)),
            saved >= 0 ? "faster" : "slower",
            change
                .predictedGain()
                .map(gain -> " The doctor's first fix was to save " + gain.describe() + ".")
                .orElse(""));
  }

  public static String planChange(QueryChange change) {
    Map<String, Integer> changes = change.planChanges();
    if (changes.isEmpty()) {
      return change.hasPlans() ? "The plan has the same operators." : "The plans were not kept.";
    }
    return changes.entrySet().stream()
        .sorted(Comparator.comparing(entry -> entry.getValue() > 0))
        .map(entry -> String.format(Locale.ROOT, "%+d %s", entry.getValue(), entry.getKey()))
        .collect(joining(", ", "Plan: ", "."));
  }

  private static List<List<String>> stages(String run, QueryReport query) {
    return query.stages().stream()
        .sorted(Comparator.comparingLong(stage -> -stage.millis()))
        .limit(MAX_STAGES)
        .sorted(Comparator.comparingInt(QueryReport.StageTimes::id))
        .map(stage ->
            List.of(
                run,
                stage.id()
                    + (query.joins().stream().anyMatch(join -> join.stageId() == stage.id())
                        ? " (join)"
                        : ""),
                Units.duration(stage.millis()),
                Units.count(stage.tasks()),
                Units.duration(stage.medianMillis()),
                Units.duration(stage.longestMillis()),
                Units.number(stage.spread()) + "x"))
        .toList();
  }

  private static String keyRows(long rows) {
    return Units.count(rows < 0 ? OptionalLong.empty() : OptionalLong.of(rows));
  }

  private static String causes(QueryReport query) {
    String causes =
        query.findings().stream()
            .map(found -> found.cause().name())
            .distinct()
            .collect(joining(", "));
    return causes.isEmpty() ? "none" : causes;
  }
}
