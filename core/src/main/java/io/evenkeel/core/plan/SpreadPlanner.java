package io.evenkeel.core.plan;

import java.util.OptionalInt;
import java.util.function.DoubleSupplier;

/** Decides whether the streamed side of a broadcast join is worth shuffling over more tasks. */
public final class SpreadPlanner {
  /** Shuffling a row costs about as much as producing this many. */
  private static final double MIN_FAN_OUT = 32;

  private SpreadPlanner() {}

  /** Whether so many rows for each key are better indexed in every task than scanned. */
  public static boolean isWorthSearching(double fanOut) {
    return fanOut >= 2 * MIN_FAN_OUT;
  }

  /**
   * The number of tasks to spread the stream over, if it should be.
   *
   * @param fanOut the partners that a streamed row is expected to have; it is costly to find out
   */
  public static OptionalInt tasksFor(
      long streamTasks, double streamRows, DoubleSupplier fanOut, PlannerLimits limits) {
    if (2 * streamTasks > limits.slots()) {
      return OptionalInt.empty();
    }
    double partners = fanOut.getAsDouble();
    double worthwhile = streamRows * partners / (double) limits.minPieceWork();
    long tasks =
        (long)
            Math.min(
                Target.TASKS_PER_SLOT * (double) limits.slots(),
                Math.min(worthwhile, limits.maxPieces()));
    return partners >= MIN_FAN_OUT && tasks >= 2 * streamTasks
        ? OptionalInt.of((int) tasks)
        : OptionalInt.empty();
  }
}
