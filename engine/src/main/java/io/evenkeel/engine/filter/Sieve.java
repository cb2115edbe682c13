package io.evenkeel.engine.filter;

import io.evenkeel.engine.batch.LongColumn;

/** One task's use of a {@link KeySet}. It tests a row or a batch at a time. */
public final class Sieve {
  private static final int TRIAL_ROWS = 1 << 14;
  private static final double WORTHWHILE_SHARE = 0.1;

  private final KeySet keys;
  private final Payoff payoff;
  private int[] passes = new int[0];

  private Sieve(KeySet keys, double worthwhileShare) {
    this.keys = keys;
    payoff = new Payoff(TRIAL_ROWS, worthwhileShare);
  }

  /** One that stops testing while it drops little. */
  public static Sieve resting(long[] keySet) {
    return new Sieve(new KeySet(keySet), WORTHWHILE_SHARE);
  }

  /** One that treats all rows of a key alike. */
  public static Sieve steady(long[] keySet) {
    return new Sieve(new KeySet(keySet), 0);
  }

  /** Whether so many rows pass untested. */
  public boolean rests(int rows) {
    return payoff.rests(rows);
  }

  /**
   * Moves those of {@code rows[from..from + count)} that pass to {@code rows[to..)}, and returns
   * where they end.
   *
   * @param prints the key of each, from the column's start
   */
  public int sift(LongColumn prints, int[] rows, int from, int count, int to) {
    if (passes.length < count) {
      passes = new int[count];
    }
    // In a loop of their own, the lookups wait for no store whose address an earlier one decides.
    for (int i = 0; i < count; i++) {
      passes[i] = prints.isNull(i) ? 0 : keys.count(prints.get(i));
    }
    int end = to;
    for (int i = 0; i < count; i++) {
      rows[end] = rows[from + i];
      end += passes[i];
    }
    payoff.record(count, count - (end - to));
    return end;
  }

  public boolean drops(boolean isNull, long key) {
    boolean drops = isNull || !keys.mayContain(key);
    payoff.record(1, drops ? 1 : 0);
    return drops;
  }
}
