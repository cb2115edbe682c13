package io.evenkeel.core.plan;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * How many parts each side of a skewed partition is cut into. Each left part meets each right part
 * in one task, so a side is read once for every part of the other.
 */
record Grid(int leftParts, int rightParts) {
  /** Copying may cost at most this many times the work of the unsplit partition. */
  static final double MAX_COPY_FACTOR = 4;

  private static final double CLOSE_ENOUGH = 1.2;

  /**
   * One side of the partition.
   *
   * @param keyRows its rows of the key that makes most pairs; more parts than that spread no pairs
   */
  record Axis(double work, double keyRows, int minParts, int maxParts) {}

  int parts(Side side) {
    return side == Side.LEFT ? leftParts : rightParts;
  }

  int pieces() {
    return leftParts * rightParts;
  }

  /**
   * The cheapest grid whose pieces are within the target. If the limits allow none, the cheapest of
   * those that come close.
   */
  static Grid choose(
      JoinOutput output, Axis left, Axis right, double pairs, double target, int maxPieces) {
    double work = left.work() + right.work() + pairs;
    List<Grid> allowed = new ArrayList<>(List.of(new Grid(left.minParts(), right.minParts())));
    List<Integer> rightCounts = partCounts(right, maxPieces);
    for (int leftParts : partCounts(left, maxPieces)) {
      for (int rightParts : rightCounts) {
        Grid grid = new Grid(leftParts, rightParts);
        if ((long) leftParts * rightParts > maxPieces
            || grid.copiedWork(left, right) > MAX_COPY_FACTOR * work) {
          break;
        }
        allowed.add(grid);
      }
    }
    double shortest =
        allowed.stream()
            .mapToDouble(grid -> grid.pieceWork(left, right, pairs))
            .min()
            .orElseThrow();
    double goodEnough = Math.max(target, CLOSE_ENOUGH * shortest);
    return allowed.stream()
        .filter(grid -> grid.pieceWork(left, right, pairs) <= goodEnough)
        .min(Comparator.comparingDouble(grid -> grid.cost(output, left, right, target)))
        .orElseThrow();
  }

  private double copiedWork(Axis left, Axis right) {
    return left.work() * (rightParts - 1) + right.work() * (leftParts - 1);
  }

  private double pieceWork(Axis left, Axis right, double pairs) {
    return left.work() / leftParts
        + right.work() / rightParts
        + pairs / Math.min(leftParts, left.keyRows()) / Math.min(rightParts, right.keyRows());
  }

  /** Rows read. Witnesses read everything again, in a stage that every slot waits for. */
  private double cost(JoinOutput output, Axis left, Axis right, double target) {
    double reading = left.work() + right.work() + copiedWork(left, right);
    double cost = reading;
    for (Side side : Side.values()) {
      if (output.judges(side) && parts(side.other()) > 1) {
        cost += reading + target * pieces();
      }
    }
    return cost;
  }

  /** Every small count, and then steps of an eighth, which keeps the search short. */
  private static List<Integer> partCounts(Axis axis, int maxPieces) {
    int most = Math.max(axis.minParts(), Math.min(axis.maxParts(), maxPieces));
    List<Integer> counts = new ArrayList<>();
    for (long count = axis.minParts(); count < most; count += Math.max(1, count / 8)) {
      counts.add((int) count);
    }
    counts.add(most);
    return counts;
  }
}
