package io.evenkeel.doctor.fix;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.plan.Column;
import io.evenkeel.doctor.plan.ConditionShape;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.JoinType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Rewrites that give a nested loop an equality to hash by, and keep its rows. */
public final class NestedLoopRewrites {
  /** No interval is copied to many more bins than this, however short the others are. */
  private static final int MAX_BINS_PER_INTERVAL = 1000;

  private NestedLoopRewrites() {}

  public static Optional<Fix> of(Join join, ConditionShape shape) {
    if (shape instanceof ConditionShape.PointInInterval range) {
      return binned(join, range);
    }
    return shape instanceof ConditionShape.Alternatives or
            && Set.of(JoinType.INNER, JoinType.CROSS, JoinType.LEFT_OUTER).contains(join.type())
        ? Optional.of(united(join, or.alternatives()))
        : Optional.empty();
  }

  /** A point lies in one bin, so a pair meets once. */
  private static Optional<Fix> binned(Join join, ConditionShape.PointInInterval range) {
    Side points = range.pointSide();
    Optional<String> point = position(JoinSql.alias(points), range.point());
    Optional<String> low = position("t", range.low());
    Optional<String> high = position("t", range.high());
    if (point.isEmpty()
        || low.isEmpty()
        || high.isEmpty()
        || !join.type().canBeWritten()
        || join.type().output().judges(points.other())) {
      return Optional.empty();
    }
    JoinSql sql = new JoinSql(join);
    String intervals = JoinSql.view(points.other());
    // The width is a whole number, so that it is the same however often it is computed.
    String width =
        "SELECT greatest(1, ceil(avg(%1$s - %2$s)), ceil(max(%1$s - %2$s) / %3$s)) AS width\nFROM %4$s t"
            .formatted(high.get(), low.get(), MAX_BINS_PER_INTERVAL, intervals);
    String bin = "floor(%s / (SELECT width FROM bin_width))";
    String copies =
        "(SELECT t.*, explode(sequence(%s, %s)) AS join_bin\n      FROM %s t WHERE %s <= %s)"
            .formatted(
                bin.formatted(low.get()),
                bin.formatted(high.get()),
                intervals,
                low.get(),
                high.get());
    String placed =
        "(SELECT *, %s AS join_bin FROM %s %s)"
            .formatted(bin.formatted(point.get()), JoinSql.view(points), JoinSql.alias(points));
    return Optional.of(
        sql.rewrite(
            "Cut the axis into bins as wide as the average interval, and join on the bin as well.",
            List.of(JoinSql.createView("bin_width", width), "CACHE TABLE bin_width"),
            sql.select(
                "",
                points.pick(placed, copies),
                points.pick(copies, placed),
                "l.join_bin = r.join_bin AND " + sql.condition())));
  }

  /** A number that rises with the column. Rounding can merge two values but never swap them. */
  private static Optional<String> position(String alias, Column column) {
    String name = alias + "." + Quoting.name(column.name());
    if (column.isExactNumber() || column.type().equals("timestamp")) {
      return Optional.of("double(%s)".formatted(name));
    }
    return Optional.of("datediff(%s, DATE '1970-01-01')".formatted(name))
        .filter(days -> column.type().equals("date"));
  }

  /** A pair comes from the first alternative that holds, so repeated rows stay as they are. */
  private static Fix united(Join join, List<String> printedAlternatives) {
    JoinSql sql = new JoinSql(join);
    List<String> branches = new ArrayList<>();
    StringBuilder noEarlier = new StringBuilder();
    StringBuilder noPartner = new StringBuilder();
    for (String printed : printedAlternatives) {
      String alternative = sql.expression(printed);
      branches.add(
          "SELECT %s\nFROM left_rows l JOIN right_rows r ON %s%s"
              .formatted(String.join(", ", sql.columns()), alternative, noEarlier));
      noEarlier.append(" AND NOT coalesce(%s, false)".formatted(alternative));
      noPartner.append("\nLEFT ANTI JOIN right_rows r ON ").append(alternative);
    }
    if (join.type() == JoinType.LEFT_OUTER) {
      branches.add(
          "SELECT %s%s\nFROM left_rows l%s"
              .formatted(
                  String.join(", ", sql.columns(Side.LEFT)),
                  ", NULL".repeat(sql.columns(Side.RIGHT).size()),
                  noPartner));
    }
    return sql.rewrite(
        "Join once for each alternative of the OR, and unite the results.",
        List.of(),
        String.join("\nUNION ALL\n", branches));
  }
}
