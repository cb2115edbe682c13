package io.evenkeel.core.plan;

import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import java.io.Serializable;

/**
 * What the planner aims at and stays within.
 *
 * @param slots the tasks that can run at once
 * @param maxSlots the most slots that the cluster can reach while a query runs, or {@link
 *     #UNBOUNDED_SLOTS}
 * @param minPieceWork nothing is cut smaller than this, since a task has a cost of its own
 * @param maxPieces about the most tasks that splitting may add to one join
 */
public record PlannerLimits(int slots, int maxSlots, long minPieceWork, int maxPieces)
    implements Serializable {
  public static final int UNBOUNDED_SLOTS = Integer.MAX_VALUE;

  private static final double FEW_ROWS = 8;

  /**
   * Shuffling a row costs about 50 pair tests, which leaves room for 20 matches to a streamed row.
   */
  private static final double LIMITED_PAIRS_PER_ROW = 1000;

  private static final double PAIRS_PER_PIECE_ROW = 200;

  /** For a cluster of a fixed size. */
  public PlannerLimits(int slots, long minPieceWork, int maxPieces) {
    this(slots, slots, minPieceWork, maxPieces);
  }

  public static PlannerLimits of(int slots, Settings settings) {
    return new PlannerLimits(
        slots,
        settings.get(Setting.MIN_PIECE_ROWS),
        Math.toIntExact(settings.get(Setting.MAX_PIECES)));
  }

  /** The same limits for a cluster that can grow to {@code reachableSlots}. */
  public PlannerLimits withMaxSlots(int reachableSlots) {
    return new PlannerLimits(slots, Math.max(slots, reachableSlots), minPieceWork, maxPieces);
  }

  /**
   * Whether a nested loop that stops after {@code rowLimit} rows may end before a join that first
   * shuffles both sides. The share of pairs that match is unknown, so the doubt goes to the loop.
   */
  public boolean reachesLimitSooner(long rowLimit, double streamedRows, double buildRows) {
    return (double) rowLimit < streamedRows
        && (double) rowLimit * buildRows < LIMITED_PAIRS_PER_ROW * (streamedRows + buildRows);
  }

  /** Whether testing all pairs is quicker than the extra jobs that it takes to avoid them. */
  public boolean areFewPairs(double leftRows, double rightRows) {
    return Math.min(leftRows, rightRows) <= FEW_ROWS
        || leftRows * rightRows <= PAIRS_PER_PIECE_ROW * (double) minPieceWork;
  }
}
