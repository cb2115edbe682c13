package io.evenkeel.doctor.plan;

import io.evenkeel.core.join.Side;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Recognises a {@link ConditionShape} in a join's printed condition. */
final class ConditionReader {
  /** A comparison between the sides, turned so that {@code first} is the smaller. */
  private record Comparison(String first, String second, Side firstSide) {}

  private final Join join;
  private final Set<Long> leftIds = new HashSet<>();

  ConditionReader(Join join) {
    this.join = join;
    join.input(Side.LEFT).all().forEach(node -> leftIds.addAll(PlanText.columnIds(node.text())));
  }

  ConditionShape shape() {
    List<String> conjuncts = PlanText.operands(join.condition(), "AND");
    if (join.type() == JoinType.LEFT_ANTI && join.condition().contains(" OR isnull(")) {
      return new ConditionShape.NotIn();
    }
    List<String> alternatives = PlanText.operands(join.condition(), "OR");
    if (alternatives.size() > 1 && alternatives.stream().allMatch(this::hasEquality)) {
      return new ConditionShape.Alternatives(alternatives);
    }
    List<Comparison> bounds =
        conjuncts.stream()
            .flatMap(conjunct -> comparison(conjunct, "<", "<=", ">", ">=").stream())
            .toList();
    if (bounds.isEmpty()) {
      return new ConditionShape.Opaque();
    }
    return bounds.size() == 2
        ? interval(bounds.get(0), bounds.get(1))
            .or(() -> interval(bounds.get(1), bounds.get(0)))
            .orElseGet(ConditionShape.Inequality::new)
        : new ConditionShape.Inequality();
  }

  private boolean hasEquality(String alternative) {
    return PlanText.operands(alternative, "AND").stream()
        .anyMatch(conjunct -> comparison(conjunct, "=", "<=>").isPresent());
  }

  private Optional<ConditionShape> interval(Comparison lower, Comparison upper) {
    Side pointSide = upper.firstSide();
    Optional<Column> point = column(upper.first(), pointSide);
    Optional<Column> low = column(lower.first(), pointSide.other());
    Optional<Column> high = column(upper.second(), pointSide.other());
    return lower.second().equals(upper.first())
            && point.isPresent()
            && low.isPresent()
            && high.isPresent()
        ? Optional.of(
            new ConditionShape.PointInInterval(pointSide, point.get(), low.get(), high.get()))
        : Optional.empty();
  }

  private Optional<Column> column(String text, Side side) {
    return Column.ofPlain(text)
        .flatMap(plain ->
            Relation.of(join.input(side)).columns().stream()
                .filter(column -> column.id() == plain.id())
                .findFirst());
  }

  private Optional<Comparison> comparison(String conjunct, String... operators) {
    for (String operator : operators) {
      List<String> sides =
          PlanText.split(PlanText.withoutParentheses(conjunct), " " + operator + " ");
      if (sides.size() == 2) {
        String first = sides.get(operator.startsWith(">") ? 1 : 0);
        String second = sides.get(operator.startsWith(">") ? 0 : 1);
        return sideOf(first)
            .filter(side -> sideOf(second).equals(Optional.of(side.other())))
            .map(side -> new Comparison(first, second, side));
      }
    }
    return Optional.empty();
  }

  private Optional<Side> sideOf(String expression) {
    Set<Long> ids = PlanText.columnIds(expression);
    long onLeft = ids.stream().filter(leftIds::contains).count();
    if (ids.isEmpty() || (onLeft > 0 && onLeft < ids.size())) {
      return Optional.empty();
    }
    return Optional.of(onLeft > 0 ? Side.LEFT : Side.RIGHT);
  }
}
