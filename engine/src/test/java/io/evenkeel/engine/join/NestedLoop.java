package io.evenkeel.engine.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.JoinOutput.Pairs;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;

/** The reference join, too simple to be wrong. */
final class NestedLoop {
  static final List<JoinOutput> SQL_JOINS =
      List.of(
          JoinOutput.INNER,
          JoinOutput.LEFT_OUTER,
          JoinOutput.RIGHT_OUTER,
          JoinOutput.FULL_OUTER,
          JoinOutput.LEFT_SEMI,
          JoinOutput.LEFT_ANTI,
          JoinOutput.EXISTENCE);

  /** A missing partner is null. */
  record Pair<T>(T left, T right) {
    /** Leaves out which partner was chosen, where any would do. */
    String describe(JoinOutput output) {
      Object shownLeft = output.pairs() == Pairs.ONE_PER_RIGHT_ROW && left != null ? "any" : left;
      Object shownRight = output.pairs() == Pairs.ONE_PER_LEFT_ROW && right != null ? "any" : right;
      return shownLeft + " " + shownRight;
    }
  }

  private NestedLoop() {}

  static <T> List<Pair<T>> join(
      JoinOutput output, List<T> lefts, List<T> rights, BiPredicate<T, T> match) {
    List<Pair<T>> result = new ArrayList<>();
    for (T left : lefts) {
      List<T> partners = rights.stream().filter(right -> match.test(left, right)).toList();
      if (partners.isEmpty() && output.unmatchedLeft()) {
        result.add(new Pair<>(left, null));
      }
      int shown =
          output.emitsAllPairs()
              ? partners.size()
              : output.pairs() == Pairs.ONE_PER_LEFT_ROW ? 1 : 0;
      partners.stream().limit(shown).forEach(right -> result.add(new Pair<>(left, right)));
    }
    for (T right : rights) {
      T partner = lefts.stream().filter(left -> match.test(left, right)).findFirst().orElse(null);
      if (partner == null ? output.unmatchedRight() : output.pairs() == Pairs.ONE_PER_RIGHT_ROW) {
        result.add(new Pair<>(partner, right));
      }
    }
    return result;
  }

  static <T> List<String> sorted(JoinOutput output, List<Pair<T>> pairs) {
    return pairs.stream().map(pair -> pair.describe(output)).sorted().toList();
  }
}
