package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.StageRun;

/**
 * What Spark's steps cost, where a log cannot part them from the rest of a task. The rates were
 * measured on one machine, so each estimate is also bounded by times from the log itself.
 */
public final class Costs {
  /** A side of up to this size in memory is safe to broadcast with Spark's default driver. */
  static final long BROADCASTABLE_BYTES = 64 * SparkSettings.MB;

  /** To write a row to a shuffle, read it and sort it. */
  private static final double SHUFFLE_MILLIS_PER_ROW = 0.0008;

  private static final double SHUFFLE_MILLIS_PER_BYTE = 0.000005;

  /** Of the two stages round a shuffle, at least the rest is the scan and the query's own work. */
  private static final double MOST_SHUFFLE_SHARE = 0.7;

  /** To count a side's keys, and to look each row up among the hot ones, against writing it. */
  private static final double SALTING_SHARE = 1.3;

  private Costs() {}

  /** The wall time that it takes to shuffle and sort so much. */
  public static double shuffleMillis(long rows, long bytes, int slots) {
    return (SHUFFLE_MILLIS_PER_ROW * (double) rows + SHUFFLE_MILLIS_PER_BYTE * (double) bytes)
        / slots;
  }

  /** The wall time that a join's side would save if it were not shuffled. */
  static double shuffleMillis(JoinRun run, Side side) {
    InputRun input = run.input(side);
    StageRun stage = run.stage();
    double bothStages =
        (double) writingMillis(input) + (double) stage.millis().sum() / stage.slots();
    return Math.min(
        MOST_SHUFFLE_SHARE * bothStages,
        shuffleMillis(input.rows().sum(), input.exchanged(Metric.DATA_SIZE), stage.slots()));
  }

  static double saltingMillis(InputRun skewed) {
    return SALTING_SHARE * (double) writingMillis(skewed);
  }

  public static boolean fitsBroadcast(JoinRun run, Side side) {
    return run.join().type().canBroadcast(side) && isSmall(run.input(side));
  }

  static boolean isSmall(InputRun input) {
    long bytes = input.exchanged(Metric.DATA_SIZE);
    return input.isPlainShuffle() && bytes > 0 && bytes <= BROADCASTABLE_BYTES;
  }

  private static long writingMillis(InputRun input) {
    return input.writer().map(StageRun::ownMillis).orElse(0L);
  }
}
