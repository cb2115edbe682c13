package io.evenkeel.core.plan;

import io.evenkeel.core.join.Side;
import java.util.Optional;
import java.util.Set;

/**
 * What the user has asked of a join.
 *
 * @param buildSide the side to put in the hash table
 * @param skewedLeft partitions of the left side to split even if that does not seem to pay; the
 *     partition count stands for the NULL keys
 */
public record JoinHints(
    Optional<Side> buildSide, Set<Integer> skewedLeft, Set<Integer> skewedRight) {
  public static final JoinHints NONE = new JoinHints(Optional.empty(), Set.of(), Set.of());

  boolean callsSkewed(Side side, PartitionRange range) {
    return range.each().anyMatch(side.pick(skewedLeft, skewedRight)::contains);
  }

  boolean callsSkewed(PartitionRange range) {
    return callsSkewed(Side.LEFT, range) || callsSkewed(Side.RIGHT, range);
  }
}
