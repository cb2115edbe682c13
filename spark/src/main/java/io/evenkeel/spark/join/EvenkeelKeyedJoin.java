package io.evenkeel.spark.join;

import io.evenkeel.core.join.Side;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.jspecify.annotations.Nullable;

/** One of our joins whose sides are packed with their keys. */
public abstract class EvenkeelKeyedJoin extends EvenkeelJoin {
  private static final long serialVersionUID = 1;

  private final EquiJoin shape;
  protected final JoinTactics tactics;

  protected EvenkeelKeyedJoin(
      EquiJoin shape, JoinTactics tactics, @Nullable Object... constructorArguments) {
    super(constructorArguments);
    this.shape = shape;
    this.tactics = tactics;
  }

  public final EquiJoin shape() {
    return shape;
  }

  @Override
  public final List<Expression> keys(Side side) {
    return shape.keys(side);
  }

  @Override
  public final JoinType joinType() {
    return shape.type();
  }

  @Override
  public final @Nullable Expression condition() {
    return shape.condition();
  }

  public final JoinRecipe recipe() {
    return JoinRecipe.of(schema(Side.LEFT), schema(Side.RIGHT), condition(), tactics);
  }
}
