package io.evenkeel.doctor.fix;

import static java.util.stream.Collectors.joining;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import io.evenkeel.doctor.plan.Relation;
import io.evenkeel.doctor.run.InputRun;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Fixes that leave the query's structure alone: settings, hints and advice. */
public final class SimpleFixes {
  private SimpleFixes() {}

  public static Fix settings(String summary, Map<String, String> settings) {
    List<String> sql = new ArrayList<>();
    List<String> python = new ArrayList<>();
    settings.forEach((key, value) -> {
      sql.add("SET " + key + "=" + value);
      python.add("spark.conf.set(\"%s\", \"%s\")".formatted(key, value));
    });
    return new Fix(
        Fix.Kind.SETTING, summary, Code.sql(sql), String.join("\n", python), Optional.empty());
  }

  /** A size as a setting takes it, rounded down. */
  public static String size(long bytes) {
    return bytes >= SparkSettings.MB
        ? bytes / SparkSettings.MB + "MB"
        : Math.max(1, bytes / 1024) + "KB";
  }

  public static Fix broadcast(Join join, Side side, long bytes) {
    String table = Relation.of(join.input(side)).shortName();
    String name =
        table.isEmpty() ? "<the %s side's name>".formatted(Units.side(side)) : Quoting.name(table);
    return new Fix(
        Fix.Kind.HINT,
        ("Broadcast the %s side, which takes %s. Put the hint after the SELECT that holds the join,"
                + " with the table's alias if it has one.")
            .formatted(Units.side(side), Units.bytes(bytes)),
        "/*+ BROADCAST(%s) */".formatted(name),
        "%1$s = %1$s.hint(\"broadcast\")  # the join's %1$s side".formatted(Units.side(side)),
        Optional.empty());
  }

  /** Lets AQE cut a write's hot partition into tasks of that size. */
  public static Fix rebalance(InputRun input, long pieceBytes) {
    List<String> names =
        PlanText.columnNames(input.shuffleKeys().toString()).stream().map(Quoting::name).toList();
    Fix size = settings("", Map.of(SparkSettings.ADVISORY, size(pieceBytes)));
    return new Fix(
        Fix.Kind.HINT,
        "Rebalance in place of the repartition, so that AQE may cut the hot partition. That"
            + " partition is then written as several files. It needs AQE and Spark 3.2.",
        size.sql()
            + "\n/*+ REBALANCE%s */"
                .formatted(names.isEmpty() ? "" : "(" + String.join(", ", names) + ")"),
        size.pyspark()
            + "\nrows = rows.hint(\"rebalance\"%s)  # the rows to write"
                .formatted(
                    names.stream()
                        .map(name -> ", " + Quoting.pythonString(name))
                        .collect(joining())),
        Optional.empty());
  }

  /** Advice, with a query that lists the most frequent keys of an input. */
  public static Fix withFrequentKeys(String summary, PlanNode input, List<String> printedKeys) {
    if (printedKeys.isEmpty()) {
      return Fix.advice(summary);
    }
    InputSql rows = new InputSql(input);
    String query =
        "SELECT %1$s, count(*) AS key_rows\nFROM (%2$s) t\nGROUP BY %1$s HAVING count(*) > 1 ORDER BY key_rows DESC LIMIT 20"
            .formatted(String.join(", ", rows.keys(printedKeys, "t")), rows.query());
    return new Fix(
        Fix.Kind.ADVICE,
        summary + " This lists the keys that repeat most.",
        Code.sql(List.of(query)),
        Code.python(query) + ".show()",
        Optional.empty());
  }
}
