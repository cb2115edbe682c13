package io.evenkeel.spark.join;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.join.FirstEqualKey;
import io.evenkeel.engine.join.JoinCondition;
import io.evenkeel.engine.join.JoinLimits;
import io.evenkeel.engine.join.JoinSetup;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.condition.RangeShape;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * What a task needs to set up the engine's join.
 *
 * @param range the inequalities to search by, which the condition implies
 * @param earlierLeft with {@code earlierRight}, keys whose equal pairs another join emits
 */
public record JoinRecipe(
    PackedSchema left,
    PackedSchema right,
    @Nullable Expression condition,
    @Nullable RangeShape range,
    List<KeyedSchema> earlierLeft,
    List<KeyedSchema> earlierRight,
    long maxTableBytes)
    implements Serializable {

  public static JoinRecipe of(
      PackedSchema left, PackedSchema right, @Nullable Expression condition, JoinTactics tactics) {
    RangeShape range =
        condition == null || !tactics.searchesRanges()
            ? null
            : RangeShape.of(condition, left.output(), right.output()).orElse(null);
    return new JoinRecipe(
        left, right, condition, range, List.of(), List.of(), tactics.maxTableBytes());
  }

  public JoinRecipe after(List<KeyedSchema> leftKeys, List<KeyedSchema> rightKeys) {
    return new JoinRecipe(
        left,
        right,
        condition,
        range,
        List.copyOf(leftKeys),
        List.copyOf(rightKeys),
        maxTableBytes);
  }

  JoinSetup newSetup() {
    JoinCondition test =
        condition == null ? null : Conditions.of(condition, left.output(), right.output());
    return new JoinSetup(
        left.columns(),
        right.columns(),
        test == null || earlierLeft.isEmpty()
            ? test
            : new FirstEqualKey(earlierLeft, earlierRight, test),
        range == null
            ? null
            : new JoinSetup.Ranges(
                range.newBounds(Side.LEFT, left.output()),
                range.newBounds(Side.RIGHT, right.output())),
        JoinLimits.DEFAULT.withMaxTableBytes(maxTableBytes));
  }
}
