package io.evenkeel.engine.batch;

import java.io.Serializable;

/**
 * What becomes of a column when a {@link Combiner} makes one row of two. NULL counts as no value.
 */
public record Merge(Kind kind, long maxMagnitude) implements Serializable {
  /** Only rows that have the same bits here are merged. */
  public static final Merge EQUAL = new Merge(Kind.EQUAL, 0);

  public static final Merge MIN = new Merge(Kind.MIN, 0);
  public static final Merge MAX = new Merge(Kind.MAX, 0);

  /** The operation. */
  public enum Kind {
    EQUAL,
    SUM,
    MIN,
    MAX
  }

  /** Rows whose sum would be further from zero than that stay apart, so no sum ever overflows. */
  public static Merge sumUpTo(long maxMagnitude) {
    return new Merge(Kind.SUM, maxMagnitude);
  }

  boolean canAdd(long some, long more) {
    long sum = some + more;
    boolean wrapped = ((some ^ sum) & (more ^ sum)) < 0;
    return !wrapped && sum >= -maxMagnitude && sum <= maxMagnitude;
  }

  boolean prefers(int comparison) {
    return kind == Kind.MIN ? comparison < 0 : comparison > 0;
  }
}
