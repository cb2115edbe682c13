package io.evenkeel.spark.search;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.condition.KeyAlternatives.JoinKeys;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.join.EvenkeelJoin;
import io.evenkeel.spark.join.LateColumns;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.execution.SparkPlan;

/** A join without a key that searches for its pairs, by one of the {@link Method}s. */
public final class EvenkeelSearchJoin extends EvenkeelJoin {
  private static final long serialVersionUID = 1;

  private final JoinType joinType;
  private final Expression condition;
  private final SearchTactics tactics;

  /** The children must be as {@link #over} makes them. */
  public EvenkeelSearchJoin(
      JoinType joinType,
      Expression condition,
      SearchTactics tactics,
      SparkPlan left,
      SparkPlan right) {
    super(joinType, condition, tactics, left, right);
    this.joinType = joinType;
    this.condition = condition;
    this.tactics = tactics;
  }

  public static EvenkeelSearchJoin over(
      JoinType joinType,
      Expression condition,
      SearchTactics tactics,
      SparkPlan left,
      SparkPlan right) {
    List<JoinKeys> keys = tactics.method().keys(condition, Plans.output(left), Plans.output(right));
    return new EvenkeelSearchJoin(
        joinType,
        condition,
        tactics,
        EvenkeelInput.over(left, HashedSide.columnsFor(keys, Side.LEFT)),
        EvenkeelInput.over(right, HashedSide.columnsFor(keys, Side.RIGHT)));
  }

  /** The same rows, with the streamed side's {@link LateColumns} computed above the join. */
  public SparkPlan withLateColumns() {
    Side streamed = tactics.streamedSide();
    if (streamed == null) {
      return this;
    }
    LateColumns late = LateColumns.of(unpacked(streamed), references());
    if (late.moved().isEmpty()) {
      return this;
    }
    return late.restore(this, withInput(streamed, late.input()));
  }

  /** A copy that reads {@code input} on one side. */
  public EvenkeelSearchJoin withInput(Side side, SparkPlan input) {
    SparkPlan other = unpacked(side.other());
    EvenkeelSearchJoin join =
        over(joinType, condition, tactics, side.pick(input, other), side.pick(other, input));
    join.copyTagsFrom(this);
    return join;
  }

  /** Whether a small enough other side is broadcast, so that {@code side} stays in its tasks. */
  public boolean broadcastsOtherSideOf(Side side) {
    return tactics.method() == Method.RANGE
        && tactics.smallSide() == side.other()
        && !joinOutput().judges(side.other());
  }

  /** The side's rows, before they are packed. */
  public SparkPlan unpacked(Side side) {
    return child(side).children().head().children().head();
  }

  @Override
  public JoinType joinType() {
    return joinType;
  }

  @Override
  public Expression condition() {
    return condition;
  }

  @Override
  public Reason reason() {
    return tactics.method().reason;
  }

  @Override
  public String nodeName() {
    return tactics.method().nodeName;
  }

  SearchTactics tactics() {
    return tactics;
  }

  @Override
  protected Metrics createMetrics() {
    return super.createMetrics().addShuffle(sparkContext());
  }

  @Override
  protected RDD<Matches> findMatches(Metrics metrics) {
    return switch (tactics.method()) {
      case RANGE -> new RangeSearch(this, metrics).run();
      case OR, KEY -> new HashSearch(this, metrics).runOr();
      case NOT_IN -> new HashSearch(this, metrics).runNotIn();
    };
  }
}
