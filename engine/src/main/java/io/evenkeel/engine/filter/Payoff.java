package io.evenkeel.engine.filter;

/**
 * Watches a step that is meant to remove rows, and rests it while it removes few. It is tried again
 * after a while, since sorted data can change its character.
 */
public final class Payoff {
  private static final int REST_PER_TRIAL = 16;

  private final int trialRows;
  private final double worthwhileShare;
  private long seen;
  private long removed;
  private long rest;

  public Payoff(int trialRows, double worthwhileShare) {
    this.trialRows = trialRows;
    this.worthwhileShare = worthwhileShare;
  }

  /** Whether the next rows should skip the step. */
  public boolean rests(int rows) {
    if (rest <= 0) {
      return false;
    }
    rest -= rows;
    return true;
  }

  public void record(int rows, int removedRows) {
    seen += rows;
    removed += removedRows;
    if (seen >= trialRows) {
      rest = (double) removed < worthwhileShare * (double) seen ? REST_PER_TRIAL * seen : 0;
      seen = 0;
      removed = 0;
    }
  }
}
