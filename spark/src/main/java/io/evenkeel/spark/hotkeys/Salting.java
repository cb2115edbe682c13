package io.evenkeel.spark.hotkeys;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Murmur3Hash;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Pmod;
import org.apache.spark.sql.catalyst.expressions.Sequence;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;

/**
 * Rewrites an analyzed join so that the rows of each hot key spread over several tasks.
 *
 * <pre>
 * Join(condition)        Project(the join's own columns)
 *   spread          =>     Join(condition AND salt = copy)
 *   copied                   Project(*, salt = hot ? hash(salt columns) mod n : 0), of spread
 *                            Generate(copy in hot ? 0 .. n - 1 : 0), of copied
 * </pre>
 *
 * <p>A spread row meets exactly one copy of each row that it matches, provided that both sides
 * agree on which keys are hot. So both test the same frozen list of fingerprints. The list itself
 * may be stale or wrong without changing a row.
 */
public final class Salting {
  private static final Literal NO_SALT = Expressions.integer(0);

  /** Not Spark's seed, or an input partitioned by the salt columns would get one salt per task. */
  private static final int SALT_SEED = 7919;

  private final Join join;
  private final Side side;
  private final LogicalPlan spread;
  private final LogicalPlan copied;
  private final Expression condition;
  private final JoinKey spreadKey;
  private final JoinKey copiedKey;

  /**
   * Checks the join, without running anything.
   *
   * @param side the side to spread
   * @throws IllegalArgumentException if salting that side would be wrong or is impossible
   */
  public Salting(Join join, Side side) {
    checkType(join.joinType(), side);
    if (join.isStreaming()) {
      throw new IllegalArgumentException("Cannot salt a streaming join");
    }
    this.join = join;
    this.side = side;
    spread = side.pick(join.left(), join.right());
    copied = side.pick(join.right(), join.left());
    condition = Scala.optional(join.condition()).orElse(Literal.TrueLiteral());
    spreadKey = JoinKey.of(condition, spread, copied);
    copiedKey = JoinKey.of(condition, copied, spread);
    if (spreadKey.parts().isEmpty()) {
      throw new IllegalArgumentException(
          "Cannot salt a join without an equality between its sides that is free of UDFs,"
              + " subqueries and, on Spark 4.0, collated text");
    }
  }

  /**
   * Runs one query, to find the hot keys.
   *
   * @param saltColumns none for every column that is fit
   * @return the join itself if no key is hot
   */
  public LogicalPlan apply(
      SparkSession session, List<String> saltColumns, int salts, double minShare) {
    List<Attribute> columns = SaltColumns.choose(spread, spreadKey, saltColumns);
    long[] hot = collectHotFingerprints(session, minShare);
    if (hot.length == 0) {
      return join;
    }

    Expression hash =
        new Pmod(new Murmur3Hash(Scala.seq(columns), SALT_SEED), Expressions.integer(salts));
    Alias salt = LogicalPlans.alias(ifHot(spreadKey, hot, hash), "evenkeel_salt");
    List<NamedExpression> withSalt = new ArrayList<>(LogicalPlans.output(spread));
    withSalt.add(salt);
    LogicalPlan salted = LogicalPlans.project(withSalt, spread);

    Attribute copy = LogicalPlans.alias(NO_SALT, "evenkeel_copy").toAttribute();
    Expression everySalt =
        new Sequence(NO_SALT, ifHot(copiedKey, hot, Expressions.integer(salts - 1)));
    LogicalPlan copies = LogicalPlans.explode(everySalt, copy, copied);

    Expression onSalt = new And(condition, new EqualTo(salt.toAttribute(), copy));
    return LogicalPlans.project(
        LogicalPlans.output(join),
        LogicalPlans.rejoin(join, side.pick(salted, copies), side.pick(copies, salted), onSalt));
  }

  private long[] collectHotFingerprints(SparkSession session, double minShare) {
    Alias fingerprint = LogicalPlans.alias(spreadKey.fingerprint(), "fingerprint");
    LogicalPlan query =
        HotKeyQuery.plan(
            LogicalPlans.project(List.of(fingerprint), spread),
            List.of(fingerprint.name()),
            minShare);
    return LogicalPlans.toDataset(session, query).collectAsList().stream()
        .filter(row -> !row.isNullAt(0))
        .mapToLong(row -> row.getLong(0))
        .sorted()
        .toArray();
  }

  /** A plan does not print an array object, and the hash of a guessable key would give it away. */
  private static Expression ifHot(JoinKey key, long[] hot, Expression salt) {
    Expression place =
        Expressions.call(
            Arrays.class,
            "binarySearch",
            DataTypes.IntegerType,
            new Literal(hot, new ObjectType(long[].class)),
            key.fingerprint());
    return new If(new GreaterThanOrEqual(place, Expressions.integer(0)), salt, NO_SALT);
  }

  /** A copy that finds no match must leave no trace, and one that does must not repeat a row. */
  private static void checkType(JoinType type, Side side) {
    List<JoinType> onlyThisSide =
        side == Side.LEFT
            ? List.of(LeftOuter$.MODULE$, LeftSemi$.MODULE$, LeftAnti$.MODULE$)
            : List.of(RightOuter$.MODULE$);
    if (!(type instanceof InnerLike) && !onlyThisSide.contains(type)) {
      throw new IllegalArgumentException(
          "Cannot spread the %s side of a %s join: copies of the other side's rows would reach the result"
              .formatted(side.pick("left", "right"), type.sql()));
    }
  }
}
