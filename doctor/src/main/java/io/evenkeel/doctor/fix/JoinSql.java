package io.evenkeel.doctor.fix;

import static java.util.stream.Collectors.joining;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.plan.Column;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.PlanText;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The parts of one join as SQL, over the views {@code left_rows l} and {@code right_rows r}. */
final class JoinSql {
  static final String RESULT = "fixed_join";

  private final Join join;
  private final InputSql left;
  private final InputSql right;

  JoinSql(Join join) {
    this.join = join;
    left = new InputSql(join.input(Side.LEFT));
    right = new InputSql(join.input(Side.RIGHT));
  }

  static String view(Side side) {
    return Units.side(side) + "_rows";
  }

  static String alias(Side side) {
    return side.pick("l", "r");
  }

  static String createView(String name, String query) {
    return "CREATE OR REPLACE TEMP VIEW %s AS\n%s".formatted(name, query.strip());
  }

  InputSql input(Side side) {
    return side.pick(left, right);
  }

  List<String> keys(Side side, String alias) {
    return input(side).keys(join.keys(side), alias);
  }

  /** A printed condition over both sides. */
  String expression(String printed) {
    ExpressionSql expressions =
        new ExpressionSql().with("l", left.columns()).with("r", right.columns());
    return PlanText.operands(printed, "AND").stream()
        .map(conjunct -> expressions.of(conjunct).orElse("<the rest of your condition>"))
        .distinct()
        .collect(joining(" AND "));
  }

  String keysAreEqual() {
    return pairwise(keys(Side.LEFT, "l"), "=", keys(Side.RIGHT, "r"));
  }

  String condition() {
    String all =
        Stream.of(keysAreEqual(), expression(join.condition()))
            .filter(part -> !part.isEmpty())
            .collect(joining(" AND "));
    return all.isEmpty() ? "true" : all;
  }

  /** The join's columns. A view cannot repeat a name, so the right side's gets a suffix. */
  List<String> columns() {
    List<String> columns = new ArrayList<>(columns(Side.LEFT));
    if (join.type().output().emitsAllPairs()) {
      columns.addAll(columns(Side.RIGHT));
    }
    return columns;
  }

  List<String> columns(Side side) {
    Set<String> taken = new HashSet<>();
    if (side == Side.RIGHT) {
      left.columns().forEach(column -> taken.add(column.name().toLowerCase(Locale.ROOT)));
    }
    List<String> columns = new ArrayList<>();
    for (Column column : input(side).columns()) {
      String name = column.name();
      boolean isTaken = taken.contains(name.toLowerCase(Locale.ROOT));
      columns.add(
          alias(side)
              + "."
              + Quoting.name(name)
              + (isTaken ? " AS " + Quoting.name(name + "_right") : ""));
    }
    return columns.isEmpty() ? List.of("<your columns of " + alias(side) + ">") : columns;
  }

  /** The join with other inputs, in one of which a side may be replaced by a subquery. */
  String select(String hint, Side changedSide, String changedInput) {
    return select(
        hint,
        changedSide.pick(changedInput, view(Side.LEFT)),
        changedSide.pick(view(Side.RIGHT), changedInput),
        condition());
  }

  String select(String hint, String leftInput, String rightInput, String on) {
    return "SELECT %s%s\nFROM %s l\n%s %s r\n  ON %s"
        .formatted(
            hint.isEmpty() ? "" : "/*+ " + hint + " */ ",
            String.join(", ", columns()),
            leftInput,
            join.type().sql(),
            rightInput,
            on);
  }

  /** The statements that define both inputs, then some others, then the result. */
  List<String> statements(List<String> preparations, String result) {
    List<String> statements = new ArrayList<>();
    for (Side side : Side.values()) {
      statements.add(createView(view(side), input(side).query()));
    }
    statements.addAll(preparations);
    statements.add(createView(RESULT, result));
    return statements;
  }

  Fix rewrite(String summary, List<String> preparations, String result) {
    List<String> statements = statements(preparations, result);
    String python = Code.python(statements) + "\n%1$s = spark.table(\"%1$s\")".formatted(RESULT);
    return rewrite(summary, Code.sql(statements), python);
  }

  static Fix rewrite(String summary, String sql, String python) {
    return new Fix(
        Fix.Kind.REWRITE,
        summary + " Read " + RESULT + " in the join's place.",
        sql,
        python,
        Optional.empty());
  }

  static String pairwise(List<String> lefts, String operator, List<String> rights) {
    return IntStream.range(0, lefts.size())
        .mapToObj(i -> lefts.get(i) + " " + operator + " " + rights.get(i))
        .collect(joining(" AND "));
  }
}
