package io.evenkeel.doctor.fix;

import static java.util.stream.Collectors.joining;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.PlanText;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Salts one join. The rows of a hot key on the skewed side are dealt out by a hash of their
 * content, so a retried task deals them the same way, and the other side's rows of that key are
 * copied to every salt.
 *
 * <p>Where the join keeps the copied side's unmatched rows, a copy whose salt happens to be empty
 * must not count as one. A hot key was counted on the skewed side, so under plain equality its rows
 * do have a partner, and such copies are dropped.
 */
public final class Salting {
  private static final Pattern LITERAL_TYPE =
      Pattern.compile("string|date|(tiny|small|big)?int|decimal\\(\\d+,\\d+\\)");

  /** What a row's salt is a hash of. */
  public enum Content {
    /** The columns that the query reads anyway. */
    USED_COLUMNS,
    /** Every column of the table, for hot rows that are alike in those that the query reads. */
    WHOLE_ROW
  }

  private final Join join;
  private final JoinSql sql;
  private final Side skewed;
  private final int salts;
  private final Content content;
  private final List<String> keyNames;

  public Salting(Join join, Side skewed, int salts, Content content) {
    this.content = content;
    this.join = join;
    this.skewed = skewed;
    this.salts = salts;
    sql = new JoinSql(join);
    keyNames = IntStream.rangeClosed(1, join.leftKeys().size()).mapToObj(i -> "key_" + i).toList();
  }

  public static boolean isPossible(Join join, Side skewed) {
    JoinOutput output = join.type().output();
    return join.type().canBeWritten()
        && !join.leftKeys().isEmpty()
        && (!output.judges(skewed.other())
            || (output.emitsAllPairs() && join.condition().isEmpty()));
  }

  /**
   * @param hotRows a key with more rows than this is hot
   * @param settings to set first
   */
  public Fix fix(long hotRows, Optional<LoggedDecision> decision, Map<String, String> settings) {
    Optional<String> known = decision.flatMap(this::loggedKeys);
    String hotKeys = known.orElseGet(() -> countedKeys(hotRows));
    String summary =
        "Salt the join: %s, and deal their rows on the %s side out over %s tasks."
            .formatted(
                known.isPresent()
                    ? "take the hot keys from the log"
                    : "find the keys with more than %s rows".formatted(Units.count(hotRows)),
                Units.side(skewed),
                salts);
    if (!settings.isEmpty()) {
      summary += " The setting lasts for the session.";
    }
    Fix first = SimpleFixes.settings("", settings);
    return JoinSql.rewrite(
        summary,
        (first.sql() + "\n" + inSql(hotKeys)).strip(),
        (first.pyspark() + "\n" + inPython(hotKeys)).strip());
  }

  private String countedKeys(long hotRows) {
    List<String> keys = sql.keys(skewed, "t");
    // Without the hint, the cache would keep all the partitions of the count.
    return "SELECT /*+ REPARTITION(1) */ %s, true AS is_hot\nFROM %s t GROUP BY %s HAVING count(*) > %s"
        .formatted(
            IntStream.range(0, keys.size())
                .mapToObj(i -> keys.get(i) + " AS " + keyNames.get(i))
                .collect(joining(", ")),
            JoinSql.view(skewed),
            String.join(", ", keys),
            hotRows);
  }

  /** Keys from an earlier run may be gone, so copies cannot be dropped on their word. */
  private Optional<String> loggedKeys(LoggedDecision decision) {
    List<String> types = decision.keyTypes();
    boolean usable =
        !keepsCopiedSide()
            && !decision.hotKeys().isEmpty()
            && types.size() == keyNames.size()
            && types.stream().allMatch(type -> LITERAL_TYPE.matcher(type).matches())
            && decision.hotKeys().stream()
                .allMatch(
                    key -> key.isNull() ? types.size() == 1 : key.values().size() == types.size());
    if (!usable) {
      return Optional.empty();
    }
    String rows =
        decision.hotKeys().stream()
            .map(key ->
                IntStream.range(0, types.size())
                    .mapToObj(i ->
                        "CAST(%s AS %s)"
                            .formatted(
                                key.isNull() ? "NULL" : Quoting.sqlString(key.values().get(i)),
                                types.get(i)))
                    .collect(joining(", ", "(", ")")))
            .distinct()
            .collect(joining(", "));
    return Optional.of(
        "SELECT *, true AS is_hot\nFROM VALUES %s AS t(%s)"
            .formatted(rows, String.join(", ", keyNames)));
  }

  private String inSql(String hotKeys) {
    String result = sql.select("MERGE(r)", salted(Side.LEFT), salted(Side.RIGHT), condition());
    return Code.sql(
        sql.statements(
            List.of(JoinSql.createView("hot_keys", hotKeys), "CACHE TABLE hot_keys"),
            keepsCopiedSide() ? result + "\nWHERE " + isNoStrayCopy() : result));
  }

  private String salted(Side side) {
    return "(SELECT /*+ BROADCAST(h) */ %s\n      FROM %s t LEFT JOIN hot_keys h ON %s)"
        .formatted(String.join(", ", saltedColumns(side)), JoinSql.view(side), isHot(side));
  }

  private String inPython(String hotKeys) {
    List<String> lines = new ArrayList<>(List.of("from pyspark.sql import functions as F"));
    for (Side side : Side.values()) {
      lines.add(JoinSql.view(side) + " = " + Code.python(sql.input(side).query()));
    }
    lines.add("%1$s.createOrReplaceTempView(\"%1$s\")".formatted(JoinSql.view(skewed)));
    lines.add("hot_keys = F.broadcast(%s.cache().alias(\"h\"))".formatted(Code.python(hotKeys)));
    for (Side side : Side.values()) {
      lines.add(
          "%s = (%s.alias(\"t\").join(hot_keys, F.expr(%s), \"left\")\n     .selectExpr(%s))"
              .formatted(
                  JoinSql.alias(side),
                  JoinSql.view(side),
                  Quoting.pythonString(isHot(side)),
                  quoted(saltedColumns(side))));
    }
    lines.add(
        "%s = (l.alias(\"l\").join(r.alias(\"r\").hint(\"merge\"), F.expr(%s), \"%s\")"
            .formatted(JoinSql.RESULT, Quoting.pythonString(condition()), join.type().python()));
    if (keepsCopiedSide()) {
      lines.add("     .where(%s)".formatted(Quoting.pythonString(isNoStrayCopy())));
    }
    lines.add("     .selectExpr(%s))".formatted(quoted(sql.columns())));
    return String.join("\n", lines);
  }

  private List<String> saltedColumns(Side side) {
    if (side == skewed) {
      return List.of(
          "t.*",
          "IF(h.is_hot, pmod(xxhash64(%s), %s), 0) AS join_salt".formatted(hashedColumns(), salts));
    }
    String copies =
        "explode(sequence(0L, IF(h.is_hot, %sL, 0L))) AS join_salt".formatted(salts - 1);
    return keepsCopiedSide()
        ? List.of("t.*", "h.is_hot AS join_copy", copies)
        : List.of("t.*", copies);
  }

  /** Spark refuses to hash maps and variants. */
  private String hashedColumns() {
    Set<Long> keyIds = PlanText.columnIds(join.keys(skewed).toString());
    String columns =
        sql.input(skewed).columns().stream()
            .filter(column ->
                !keyIds.contains(column.id()) && !column.type().matches(".*(map\\[|variant).*"))
            .map(column -> "t." + Quoting.name(column.name()))
            .collect(joining(", "));
    return columns.isEmpty() || content == Content.WHOLE_ROW ? "struct(t.*)" : columns;
  }

  /** NULL keys match nothing, so they are dealt out and never copied. */
  private String isHot(Side side) {
    return JoinSql.pairwise(
        sql.keys(side, "t"),
        side == skewed ? "<=>" : "=",
        keyNames.stream().map(name -> "h." + name).toList());
  }

  private String condition() {
    return sql.condition() + " AND l.join_salt = r.join_salt";
  }

  private boolean keepsCopiedSide() {
    return join.type().output().emitsUnmatched(skewed.other());
  }

  private String isNoStrayCopy() {
    return "%s.join_salt IS NOT NULL OR %s.join_copy IS NULL"
        .formatted(JoinSql.alias(skewed), JoinSql.alias(skewed.other()));
  }

  private static String quoted(List<String> expressions) {
    return expressions.stream().map(Quoting::pythonString).collect(joining(", "));
  }
}
