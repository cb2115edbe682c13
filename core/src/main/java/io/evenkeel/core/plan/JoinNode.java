package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A join to be planned. Nodes are told apart by identity.
 *
 * @param splitVeto why the join may not be split, if there is a reason
 */
public record JoinNode(
    JoinOutput output,
    Residual residual,
    JoinInput left,
    JoinInput right,
    Optional<Reason> splitVeto,
    JoinHints hints) {

  public JoinInput input(Side side) {
    return side.pick(left, right);
  }

  /** This join and those that feed it, inputs first. */
  Stream<JoinNode> bottomUp() {
    Stream<JoinNode> below =
        Stream.of(left, right)
            .flatMap(input -> joinBehind(input).stream())
            .flatMap(JoinNode::bottomUp);
    return Stream.concat(below, Stream.of(this));
  }

  /** Whether the work grows with the product of a key's rows on the two sides. */
  boolean visitsPairs() {
    return output.emitsAllPairs() || residual != Residual.NONE;
  }

  static Optional<JoinNode> joinBehind(JoinInput input) {
    if (input instanceof JoinInput.Joined joined) {
      return Optional.of(joined.join());
    }
    return input instanceof JoinInput.Merged merged ? Optional.of(merged.join()) : Optional.empty();
  }
}
