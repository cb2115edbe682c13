package io.evenkeel.core.plan;

/** Decides, from sizes, which of the ways to move less data are likely to pay. */
public record SavingsPlanner(PlannerLimits limits) {
  public static final long BROADCAST_BYTES = 30 << 20;

  /** Keys pass through the driver at eight bytes each. */
  private static final double MAX_FILTER_KEYS = 8_000_000;

  /** A filter costs a job and a new plan, which is what about this many pieces cost. */
  private static final double PIECES_PER_FILTER = 10;

  /** At this ratio, making a filter that drops nothing wastes a few percent of the join. */
  private static final double MUCH_SMALLER = 16;

  private static final double SMALLER = 1.5;
  private static final double SELECTIVE_SHARE = 0.7;

  /** A broadcast row costs as much as this many shuffled ones, most of it on the driver. */
  private static final double BROADCAST_ROW_COST = 16;

  /** With more rows for a key, the join may explode, and a shuffled one is easier to balance. */
  private static final long MAX_BROADCAST_KEY_ROWS = 64;

  private static final double PARTITION_BYTES = 32 << 20;
  private static final int MIN_PARTITIONS = 16;

  /** Blocks grow with the square of the input, so past this count partitions grow instead. */
  private static final int MANY_PARTITIONS = 4096;

  private static final double LARGE_PARTITION_BYTES = 512 << 20;
  private static final int MAX_PARTITIONS = 1 << 16;

  /**
   * The size of a join's side, known or guessed.
   *
   * @param share the part of its table that its filters and joins leave
   */
  public record Size(double rows, double share) {}

  public boolean isWorthFiltering(Size source, double targetRows) {
    double ratio = source.share() < SELECTIVE_SHARE ? SMALLER : MUCH_SMALLER;
    return source.rows() <= MAX_FILTER_KEYS
        && isLarge(targetRows)
        && targetRows >= ratio * source.rows();
  }

  /** Whether so many rows repay a longer plan. */
  public boolean isLarge(double rows) {
    return rows >= PIECES_PER_FILTER * (double) limits.minPieceWork();
  }

  /** Whether to hold a side back until the other's real size is known. */
  public boolean mayBecomeBroadcast(double guessedRows, double guessedBytes, double streamRows) {
    return isWorthBroadcasting(guessedRows / 2, guessedBytes / 2, 1, streamRows)
        && isLarge(streamRows);
  }

  public boolean isWorthBroadcasting(
      double rows, double bytes, long rowsOfTopKey, double streamRows) {
    return bytes < BROADCAST_BYTES
        && rowsOfTopKey <= MAX_BROADCAST_KEY_ROWS
        && streamRows >= BROADCAST_ROW_COST * rows;
  }

  /**
   * The partitions for a shuffle of that many bytes in memory: two for each slot, doubled as
   * needed.
   */
  public int partitionsFor(double bytes) {
    double wanted =
        Math.min(bytes / PARTITION_BYTES, Math.max(MANY_PARTITIONS, bytes / LARGE_PARTITION_BYTES));
    int partitions = Math.max(MIN_PARTITIONS, Target.TASKS_PER_SLOT * limits.slots());
    while (partitions < wanted && 2 * partitions <= MAX_PARTITIONS) {
      partitions *= 2;
    }
    return partitions;
  }

  /**
   * Raises {@code partitions} for slots that may arrive later, since a shuffle's partitions can be
   * coalesced but not added to.
   *
   * @param usefulPartitions the most that AQE would keep apart, on a cluster of any size
   * @param defaultPartitions Spark's count, which is the limit if the cluster's size has none
   */
  public int raiseForGrowth(int partitions, double usefulPartitions, int defaultPartitions) {
    long limit =
        limits.maxSlots() == PlannerLimits.UNBOUNDED_SLOTS
            ? defaultPartitions
            : Math.min(MANY_PARTITIONS, (long) Target.TASKS_PER_SLOT * limits.maxSlots());
    int raised = partitions;
    // Doubling gives close estimates the same count, which exchange reuse needs.
    while (raised < Math.min((double) limit, usefulPartitions)) {
      raised = (int) Math.min(limit, 2L * raised);
    }
    return raised;
  }
}
