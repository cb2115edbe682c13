package io.evenkeel.testing;

import io.evenkeel.testing.Relation.Field;
import java.util.ArrayList;
import java.util.List;

/** Puts one random SQL operator on given inputs. Spark leaves none of their results open. */
final class RandomOperators {
  private final Dice dice;

  RandomOperators(Dice dice) {
    this.dice = dice;
  }

  Relation addFilter(Relation input) {
    String condition =
        dice.pick("t.c0 % 3 = 1", "t.c0 < 9", "t.c0 > 7", "t.c0 IS NULL OR t.c0 > 15");
    return Relation.selecting(
        input.fields("t"), input.as("t") + " WHERE " + condition, input.rows());
  }

  Relation addUnion(Relation input) {
    return new Relation(
        "(%s) UNION ALL (%s)".formatted(input.sql(), addFilter(input).sql()),
        input.columns(),
        2 * input.rows());
  }

  Relation addRepartition(Relation input) {
    String hint = dice.pick("", "3, ") + "c" + dice.below(input.columns().size());
    return new Relation(
        "SELECT /*+ REPARTITION(%s) */ * FROM %s".formatted(hint, input.as("t")),
        input.columns(),
        input.rows());
  }

  Relation addAggregate(Relation input) {
    List<Field> exact =
        input.fields("t").stream().filter(field -> field.domain().hasOneFormPerValue()).toList();
    Field key = dice.pickFrom(exact);
    Field value = dice.pickFrom(exact);
    String total =
        dice.pick(
                "count(*)",
                "sum(t.c0)",
                "count(%s)",
                "count(DISTINCT %s)",
                "median(t.c0)",
                "size(collect_set(%s))")
            .formatted(value.sql());
    List<Field> fields =
        new ArrayList<>(
            List.of(
                toSmallInteger(total),
                new Field(dice.pick("min(", "max(") + value.sql() + ")", value.domain())));
    if (dice.oneIn(5)) {
      return Relation.selecting(fields, input.as("t"), 1);
    }
    fields.add(key);
    return Relation.selecting(
        fields, input.as("t") + " GROUP BY " + key.sql(), Math.min(100, input.rows()));
  }

  Relation addWindow(Relation input) {
    List<Field> fields = new ArrayList<>(input.fields("t"));
    String function = dice.pick("rank()", "dense_rank()", "sum(t.c0)", "count(*)", "min(t.c0)");
    String partition = dice.oneIn(6) ? "" : "PARTITION BY " + dice.pickFrom(fields).sql();
    fields.set(
        0,
        toSmallInteger(
            "%s OVER (%s ORDER BY %s)"
                .formatted(function, partition, dice.pickFrom(fields).sql())));
    return Relation.selecting(fields, input.as("t"), input.rows());
  }

  /** One of the joins that emit each left row at most once. */
  Relation addExistenceJoin(Relation left, Relation right) {
    return Relation.selecting(
        left.fields("l"), left.as("l") + createExistenceClause(left, right), left.rows());
  }

  private String createExistenceClause(Relation left, Relation right) {
    return switch (dice.below(4)) {
      case 0 -> " SEMI JOIN %s ON %s".formatted(right.as("r"), createJoinCondition(left, right));
      case 1 -> " ANTI JOIN %s ON %s".formatted(right.as("r"), createJoinCondition(left, right));
      case 2 ->
          " WHERE l.c0 %% 3 = 0 OR EXISTS (SELECT 1 FROM %s WHERE %s)"
              .formatted(right.as("r"), createJoinCondition(left, right));
      default ->
          substituteColumns(
                  left,
                  right,
                  dice.pick(
                      " WHERE #l NOT IN (SELECT #r", " WHERE (l.c0, #l) NOT IN (SELECT r.c0, #r"))
              + " FROM %s WHERE r.c0 < 30)".formatted(right.as("r"));
    };
  }

  String createJoinCondition(Relation left, Relation right) {
    String equality =
        substituteColumns(left, right, dice.pick("#l = #r", "#l = #r", "#l = #r", "#l <=> #r"));
    return switch (dice.below(9)) {
      case 0 -> equality + " AND " + substituteColumns(left, right, "#l = #r");
      case 1 ->
          equality + " AND " + substituteColumns(left, right, dice.pick("#l < #r", "#l != #r"));
      case 2 -> equality + " AND l.c0 BETWEEN r.c0 - 3 AND r.c0 + 3";
      case 3 -> equality + " AND (l.c0 + r.c0) % 4 = 0";
      case 4 -> createRangeCondition(left, right);
      case 5 -> addAlternative(equality, left, right);
      default -> equality;
    };
  }

  /** A condition that Spark evaluates on all pairs. */
  String createNonEquiCondition(Relation left, Relation right) {
    return dice.oneIn(2)
        ? createRangeCondition(left, right)
        : addAlternative(substituteColumns(left, right, "#l = #r"), left, right);
  }

  private String createRangeCondition(Relation left, Relation right) {
    return "l.c0 BETWEEN r.c0 AND r.c0 + 2 AND " + substituteColumns(left, right, "#l <= #r");
  }

  private String addAlternative(String equality, Relation left, Relation right) {
    return equality + " OR " + substituteColumns(left, right, "#l = #r AND l.c0 != r.c0 + 1");
  }

  /** Puts a column of each side, both of one type, for #l and #r. */
  private String substituteColumns(Relation left, Relation right, String template) {
    Field one =
        dice.pickFrom(
            left.fields("l").stream()
                .filter(field -> right.columns().contains(field.domain()))
                .toList());
    Field other =
        dice.pickFrom(
            right.fields("r").stream().filter(field -> field.domain() == one.domain()).toList());
    return template.replace("#l", one.sql()).replace("#r", other.sql());
  }

  static Field toSmallInteger(String number) {
    return new Field("CAST(pmod(%s, 50) AS INT)".formatted(number), Domain.INT);
  }
}
