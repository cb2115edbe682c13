package io.evenkeel.core.plan;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import java.io.Serializable;

/**
 * One task's part of a join.
 *
 * @param group for a task of the join itself, the index of the partition range that it belongs to;
 *     for a witness task, the {@link Source.Witnesses} group that it adds to
 */
public record JoinTask(Source left, Source right, JoinOutput output, Side buildSide, int group)
    implements Serializable {

  static JoinTask of(
      Side side, Source ofSide, Source ofOther, JoinOutput output, Side buildSide, int group) {
    return new JoinTask(
        side.pick(ofSide, ofOther), side.pick(ofOther, ofSide), output, buildSide, group);
  }

  public Source source(Side side) {
    return side.pick(left, right);
  }
}
