package io.evenkeel.doctor.fix;

import static java.util.stream.Collectors.joining;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.plan.Join;
import java.util.List;

/** Rewrites of a join that change one of its inputs and keep its rows. */
public final class Rewrites {
  private Rewrites() {}

  /** For a join in which the other side can be broadcast. */
  public static Fix spread(Join join, Side streamed, int tasks) {
    JoinSql sql = new JoinSql(join);
    String dealt =
        "(SELECT /*+ REPARTITION(%s) */ * FROM %s)".formatted(tasks, JoinSql.view(streamed));
    return sql.rewrite(
        "Deal the %s side out over %s tasks, and broadcast the other."
            .formatted(Units.side(streamed), tasks),
        List.of(),
        sql.select("BROADCAST(%s)".formatted(JoinSql.alias(streamed.other())), streamed, dealt));
  }

  /** For a side whose unmatched rows the join drops. */
  public static Fix filterByKeys(Join join, Side filtered) {
    JoinSql sql = new JoinSql(join);
    Side other = filtered.other();
    String matching =
        "(SELECT /*+ BROADCAST(%1$s) */ %2$s.* FROM %3$s %2$s\n      LEFT SEMI JOIN %4$s %1$s ON %5$s)"
            .formatted(
                JoinSql.alias(other),
                JoinSql.alias(filtered),
                JoinSql.view(filtered),
                JoinSql.view(other),
                sql.keysAreEqual());
    return sql.rewrite(
        "Broadcast only the keys of the %s side, and drop the %s side's other rows before the shuffle."
            .formatted(Units.side(other), Units.side(filtered)),
        List.of(),
        sql.select("", filtered, matching));
  }

  /** For a semi or anti join, to which a repeated row on the right adds nothing. */
  public static Fix distinctRight(Join join) {
    JoinSql sql = new JoinSql(join);
    String columns =
        sql.input(Side.RIGHT).columns().stream()
            .map(column -> "t." + Quoting.name(column.name()))
            .collect(joining(", "));
    String distinct =
        "(SELECT DISTINCT %s FROM %s t)"
            .formatted(columns.isEmpty() ? "*" : columns, JoinSql.view(Side.RIGHT));
    return sql.rewrite(
        "Drop the right side's repeated rows first, which each map task can do for itself.",
        List.of(),
        sql.select("", Side.RIGHT, distinct));
  }
}
