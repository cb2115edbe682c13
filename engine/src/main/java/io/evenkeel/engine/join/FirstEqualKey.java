package io.evenkeel.engine.join;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import java.util.List;

/**
 * Where a join on {@code a OR b} runs as one join for each key, keeps the later joins from emitting
 * the pairs that an earlier one has.
 */
public final class FirstEqualKey implements JoinCondition {
  private final int[][] leftKeys;
  private final int[][] rightKeys;
  private final JoinCondition condition;
  private Batch left = Batch.viewOf(0);
  private Batch right = Batch.viewOf(0);

  /** The two lists give the keys of the earlier joins. */
  public FirstEqualKey(List<KeyedSchema> lefts, List<KeyedSchema> rights, JoinCondition condition) {
    leftKeys = lefts.stream().map(KeyedSchema::keyColumns).toArray(int[][]::new);
    rightKeys = rights.stream().map(KeyedSchema::keyColumns).toArray(int[][]::new);
    this.condition = condition;
  }

  @Override
  public void bind(Batch newLeft, Batch newRight) {
    left = newLeft;
    right = newRight;
    condition.bind(newLeft, newRight);
  }

  @Override
  public boolean test(int leftRow, int rightRow) {
    for (int key = 0; key < leftKeys.length; key++) {
      if (!left.anyNull(leftKeys[key], leftRow)
          && !right.anyNull(rightKeys[key], rightRow)
          && left.valuesEqual(leftKeys[key], leftRow, right, rightKeys[key], rightRow)) {
        return false;
      }
    }
    return condition.test(leftRow, rightRow);
  }
}
