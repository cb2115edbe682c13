package io.evenkeel.core.join;

import java.io.Serializable;

/**
 * Which rows a join emits. Every SQL join type is one of these, and so is every part that a join is
 * cut into.
 *
 * <p>A join <em>judges</em> a side if what it emits for a row of that side depends on all of the
 * row's partners together: whether there is none, or which is the first. Such a row must meet all
 * its partners in one place. The rows of a side that is not judged may be copied freely.
 */
public record JoinOutput(Pairs pairs, boolean unmatchedLeft, boolean unmatchedRight)
    implements Serializable {

  public static final JoinOutput INNER = new JoinOutput(Pairs.ALL, false, false);
  public static final JoinOutput LEFT_OUTER = new JoinOutput(Pairs.ALL, true, false);
  public static final JoinOutput RIGHT_OUTER = new JoinOutput(Pairs.ALL, false, true);
  public static final JoinOutput FULL_OUTER = new JoinOutput(Pairs.ALL, true, true);
  public static final JoinOutput LEFT_SEMI = new JoinOutput(Pairs.ONE_PER_LEFT_ROW, false, false);
  public static final JoinOutput LEFT_ANTI = new JoinOutput(Pairs.NONE, true, false);
  public static final JoinOutput EXISTENCE = new JoinOutput(Pairs.ONE_PER_LEFT_ROW, true, false);

  /** Which of the matching pairs are emitted. */
  public enum Pairs {
    ALL,
    ONE_PER_LEFT_ROW,
    ONE_PER_RIGHT_ROW,
    NONE;

    static Pairs onePerRowOf(Side side) {
      return side.pick(ONE_PER_LEFT_ROW, ONE_PER_RIGHT_ROW);
    }
  }

  public JoinOutput {
    boolean judgesLeft = unmatchedLeft || pairs == Pairs.ONE_PER_LEFT_ROW;
    boolean judgesRight = unmatchedRight || pairs == Pairs.ONE_PER_RIGHT_ROW;
    if (judgesLeft && judgesRight && pairs != Pairs.ALL) {
      throw new IllegalArgumentException("Both sides are judged, but pairs is " + pairs);
    }
  }

  /** Each row of that side that has a partner, with one of its partners. */
  public static JoinOutput onePartnerFor(Side side) {
    return new JoinOutput(Pairs.onePerRowOf(side), false, false);
  }

  public boolean emitsAllPairs() {
    return pairs == Pairs.ALL;
  }

  public boolean emitsPairs() {
    return pairs != Pairs.NONE;
  }

  public boolean emitsUnmatched(Side side) {
    return side == Side.LEFT ? unmatchedLeft : unmatchedRight;
  }

  public boolean judges(Side side) {
    return emitsUnmatched(side) || pairs == Pairs.onePerRowOf(side);
  }

  public boolean isEmpty() {
    return pairs == Pairs.NONE && !unmatchedLeft && !unmatchedRight;
  }

  /** The part of this output that judges that side. With {@link #withoutJudging}, it is all. */
  public JoinOutput onlyJudging(Side side) {
    return new JoinOutput(
        pairs == Pairs.onePerRowOf(side) ? pairs : Pairs.NONE,
        unmatchedLeft && side == Side.LEFT,
        unmatchedRight && side == Side.RIGHT);
  }

  public JoinOutput withoutJudging(Side side) {
    return new JoinOutput(
        pairs == Pairs.onePerRowOf(side) ? Pairs.NONE : pairs,
        unmatchedLeft && side != Side.LEFT,
        unmatchedRight && side != Side.RIGHT);
  }
}
