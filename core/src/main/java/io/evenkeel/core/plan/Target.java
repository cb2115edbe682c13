package io.evenkeel.core.plan;

import java.util.Arrays;

/**
 * How much work one task should get.
 *
 * @param typicalWork the work of the median partition
 * @param totalWork the work of the whole stage
 */
record Target(double pieceWork, double typicalWork, double totalWork, PlannerLimits limits) {
  /** Two tasks for each slot leave the scheduler room to even out errors in the estimates. */
  static final int TASKS_PER_SLOT = 2;

  /** Seconds of work. A cluster that grows on demand may report few slots while it is planned. */
  private static final double MAX_PIECE_WORK = 16_000_000;

  /** Up to this many times the median is ordinary unevenness, and not worth a copy. */
  private static final double SKEW_FACTOR = 2;

  static Target of(double[] workByPartition, double nullKeyWork, PlannerLimits limits) {
    double[] sorted = workByPartition.clone();
    Arrays.sort(sorted);
    double typical = sorted[(sorted.length - 1) / 2];
    double total = Arrays.stream(sorted).sum() + nullKeyWork;
    // A piece is no smaller than the median partition, which sets the stage's length anyway.
    return new Target(
        Math.max(ofTotal(total, limits).pieceWork(), typical), typical, total, limits);
  }

  static Target ofTotal(double total, PlannerLimits limits) {
    double fair = Math.min(MAX_PIECE_WORK, total / limits.slots() / TASKS_PER_SLOT);
    double floor = Math.max((double) limits.minPieceWork(), total / limits.maxPieces());
    return new Target(Math.max(fair, floor), 0, total, limits);
  }

  /** For work that was itself put together to meet this target, and so may overshoot a little. */
  boolean isWorthCutting(double work) {
    return work > SKEW_FACTOR * pieceWork;
  }

  /** Whether one task with that work takes longer than an even stage that has some more to do. */
  boolean outlastsStageWith(double work, double extraWork) {
    return work > Math.min(SKEW_FACTOR * MAX_PIECE_WORK, (totalWork + extraWork) / limits.slots());
  }

  /** The same proportions for one join of the stage, which has that much work. */
  Target scaledTo(double work) {
    double share = work / totalWork;
    return new Target(pieceWork * share, typicalWork * share, work, limits);
  }

  boolean isSkewed(PartitionRange partitions, double work) {
    return work > pieceWork && work > SKEW_FACTOR * typicalWork * partitions.size();
  }

  /** A range's share of the join's limit on pieces. */
  int maxPieces(double work) {
    return (int) Math.ceil(limits.maxPieces() * Math.min(1, work / totalWork));
  }
}
