package io.evenkeel.spark.search;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.spark.condition.KeyAlternatives;
import io.evenkeel.spark.condition.KeyAlternatives.JoinKeys;
import io.evenkeel.spark.condition.RangeShape;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** The ways to avoid a nested loop, the most selective first. */
public enum Method {
  NOT_IN("EvenkeelNotInJoin", Reason.NOT_IN_JOIN),
  OR("EvenkeelOrJoin", Reason.OR_JOIN),
  RANGE("EvenkeelRangeJoin", Reason.RANGE_JOIN),
  /** An OR of one alternative, for an equi-join whose stage has no exchanges for it. */
  KEY("EvenkeelShuffledJoin", Reason.BROADCAST_TOO_LARGE);

  final String nodeName;
  final Reason reason;

  Method(String nodeName, Reason reason) {
    this.nodeName = nodeName;
    this.reason = reason;
  }

  public static Optional<Method> of(
      JoinOutput output, Expression condition, List<Attribute> left, List<Attribute> right) {
    return Stream.of(NOT_IN, OR, RANGE)
        .filter(method -> method != NOT_IN || output.equals(JoinOutput.LEFT_ANTI))
        .filter(method ->
            method == RANGE
                ? RangeShape.of(condition, left, right).isPresent()
                : !method.keys(condition, left, right).isEmpty())
        .findFirst();
  }

  public Setting<Boolean> setting() {
    return switch (this) {
      case NOT_IN -> Setting.NOT_IN_JOIN;
      case OR -> Setting.OR_JOIN;
      case RANGE -> Setting.RANGE_JOIN;
      case KEY -> Setting.BROADCAST_GUARD;
    };
  }

  /** The keys that this method hashes on, one join for each. */
  List<JoinKeys> keys(Expression condition, List<Attribute> left, List<Attribute> right) {
    KeyAlternatives alternatives = new KeyAlternatives(left, right);
    return switch (this) {
      case NOT_IN -> alternatives.ofNotIn(condition).stream().toList();
      case OR -> alternatives.ofOr(condition);
      case RANGE -> List.of();
      case KEY -> alternatives.ofEqualities(condition).stream().toList();
    };
  }
}
