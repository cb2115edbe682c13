package io.evenkeel.testing;

import io.evenkeel.testing.Relation.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Writes a tree of joins and other operators whose result Spark does not leave open. */
public final class RandomQuery {
  private static final double MAX_ROWS = 4000;

  /** About one pair in this many matches, given the hot keys. */
  private static final double PAIRS_PER_MATCH = 12;

  private final RandomSchema schema;
  private final Dice dice;
  private final RandomOperators operators;

  private RandomQuery(RandomSchema schema, Dice dice) {
    this.schema = schema;
    this.dice = dice;
    operators = new RandomOperators(dice);
  }

  public static String over(RandomSchema schema, Dice dice) {
    RandomQuery query = new RandomQuery(schema, dice);
    Relation join = query.join(dice.pick(1, 1, 2, 2, 3));
    return dice.oneIn(3) ? query.operators.addAggregate(join).sql() : join.sql();
  }

  private Relation relation(int depth) {
    if (depth == 0 || dice.oneIn(2)) {
      Relation table = dice.pickFrom(schema.tables());
      return dice.oneIn(4) ? operators.addFilter(table) : table;
    }
    return switch (dice.below(8)) {
      case 0 -> operators.addAggregate(join(depth));
      case 1 -> operators.addAggregate(relation(depth - 1));
      case 2 -> operators.addUnion(relation(depth - 1));
      case 3 -> operators.addRepartition(relation(depth - 1));
      case 4 -> operators.addWindow(dice.oneIn(2) ? join(depth) : relation(depth - 1));
      default -> join(depth);
    };
  }

  private Relation join(int depth) {
    Relation left = relation(depth - 1);
    Relation right = relation(depth - 1);
    double pairs = left.rows() * right.rows() / PAIRS_PER_MATCH + left.rows() + right.rows();
    if (pairs > MAX_ROWS || dice.oneIn(4)) {
      return operators.addExistenceJoin(left, right);
    }
    List<Field> both = new ArrayList<>(left.fields("l"));
    both.addAll(right.fields("r"));
    List<Field> fields =
        new ArrayList<>(
            List.of(
                dice.pick(
                    both.get(0),
                    right.fields("r").get(0),
                    RandomOperators.toSmallInteger("hash(l.c0, r.c0)"))));
    Stream.generate(() -> dice.pickFrom(both)).limit(1L + dice.below(4)).forEach(fields::add);
    String type = dice.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL");
    return Relation.selecting(
        fields,
        "%s %s JOIN %s ON %s"
            .formatted(
                left.as("l"), type, right.as("r"), operators.createJoinCondition(left, right)),
        pairs);
  }
}
