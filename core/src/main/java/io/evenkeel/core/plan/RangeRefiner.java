package io.evenkeel.core.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * Cuts the ranges that Spark coalesced by compressed size, where that has hidden uneven work. It
 * never joins ranges, so it stays within whatever the user has set for coalescing.
 */
final class RangeRefiner {
  private final double[] work;
  private final Target target;
  private final Predicate<PartitionRange> hinted;

  RangeRefiner(double[] workByPartition, Target target, Predicate<PartitionRange> hinted) {
    this.hinted = hinted;
    this.work = workByPartition;
    this.target = target;
  }

  boolean isUneven(List<PartitionRange> ranges) {
    return ranges.stream().anyMatch(this::holdsSkew);
  }

  /** Ranges of about the target's work, with each skewed partition in its own. */
  List<PartitionRange> refine(List<PartitionRange> ranges) {
    List<PartitionRange> refined = new ArrayList<>();
    ranges.forEach(range -> cut(range, refined));
    return refined;
  }

  private void cut(PartitionRange range, List<PartitionRange> parts) {
    int start = range.start();
    double taken = 0;
    for (int partition = start; partition < range.end(); partition++) {
      boolean ends =
          partition > start
              && (taken + work[partition] / 2 > target.pieceWork()
                  || isSkewed(partition)
                  || isSkewed(partition - 1));
      if (ends) {
        parts.add(new PartitionRange(start, partition));
        start = partition;
        taken = 0;
      }
      taken += work[partition];
    }
    parts.add(new PartitionRange(start, range.end()));
  }

  private boolean holdsSkew(PartitionRange range) {
    return target.isSkewed(range, range.sum(work)) || range.each().anyMatch(this::isSkewed);
  }

  private boolean isSkewed(int partition) {
    PartitionRange range = PartitionRange.of(partition);
    return target.isSkewed(range, work[partition]) || hinted.test(range);
  }
}
