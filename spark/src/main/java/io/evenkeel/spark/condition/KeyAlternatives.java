package io.evenkeel.spark.condition;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Or;

/** Finds keys to hash on in conditions that Spark would test on all pairs. */
public final class KeyAlternatives {
  /** Each costs a join, so past this many a nested loop may well be faster. */
  private static final int MAX_ALTERNATIVES = 16;

  /** A composite key. */
  public record JoinKeys(List<Expression> left, List<Expression> right) {
    public List<Expression> of(Side side) {
      return side.pick(left, right);
    }
  }

  private final List<Attribute> left;
  private final List<Attribute> right;

  public KeyAlternatives(List<Attribute> left, List<Attribute> right) {
    this.left = left;
    this.right = right;
  }

  /** Keys of which at least one is equal wherever the condition holds, or none. */
  public List<JoinKeys> ofOr(Expression condition) {
    return Expressions.conjuncts(condition).stream()
        .map(this::keyOfEachDisjunct)
        .filter(keys -> !keys.isEmpty() && keys.size() <= MAX_ALTERNATIVES)
        .min(Comparator.comparingInt(List::size))
        .orElse(List.of());
  }

  /**
   * The key of a NOT IN: wherever the condition holds, it is equal or has a NULL on either side.
   */
  public Optional<JoinKeys> ofNotIn(Expression condition) {
    List<Expression> equalities = new ArrayList<>();
    for (Expression conjunct : Expressions.conjuncts(condition)) {
      if (conjunct instanceof Or either
          && either.left() instanceof EqualTo equality
          && either.right() instanceof IsNull unknown
          && unknown.child().semanticEquals(equality)) {
        equalities.add(equality);
      }
    }
    return keyOf(equalities);
  }

  /** The key that is equal wherever the condition holds. */
  public Optional<JoinKeys> ofEqualities(Expression condition) {
    return keyOf(Expressions.conjuncts(condition));
  }

  private List<JoinKeys> keyOfEachDisjunct(Expression conjunct) {
    List<JoinKeys> keys = new ArrayList<>();
    for (Expression disjunct : Expressions.disjuncts(conjunct)) {
      List<Expression> alternatives =
          disjunct instanceof In in
              ? Scala.list(in.list()).stream()
                  .<Expression>map(item -> new EqualTo(in.value(), item))
                  .toList()
              : List.of(disjunct);
      for (Expression alternative : alternatives) {
        Optional<JoinKeys> key = keyOf(Expressions.conjuncts(alternative));
        if (key.isEmpty()) {
          return List.of();
        }
        keys.add(key.get());
      }
    }
    return keys.stream().distinct().toList();
  }

  private Optional<JoinKeys> keyOf(List<Expression> conjuncts) {
    JoinKeys key = new JoinKeys(new ArrayList<>(), new ArrayList<>());
    for (Expression conjunct : conjuncts) {
      if (conjunct instanceof BinaryComparison equality
          && (equality instanceof EqualTo || equality instanceof EqualNullSafe)
          && Expressions.areComparableByBytes(equality.left(), equality.right())) {
        for (Side side : Side.values()) {
          Expression ofLeft = side.pick(equality.left(), equality.right());
          Expression ofRight = side.pick(equality.right(), equality.left());
          if (Expressions.readsOnly(ofLeft, left) && Expressions.readsOnly(ofRight, right)) {
            key.left().addAll(parts(ofLeft, equality));
            key.right().addAll(parts(ofRight, equality));
          }
        }
      }
    }
    return key.left().isEmpty() ? Optional.empty() : Optional.of(key);
  }

  private static List<Expression> parts(Expression value, BinaryComparison equality) {
    return equality instanceof EqualTo
        ? List.of(value)
        : List.of(
            new Coalesce(Scala.seq(List.of(value, Expressions.defaultOf(value.dataType())))),
            new IsNull(value));
  }
}
