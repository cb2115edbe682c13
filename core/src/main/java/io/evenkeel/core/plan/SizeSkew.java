package io.evenkeel.core.plan;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** The planner's test for skew, for a shuffle of which only compressed sizes are known. */
public final class SizeSkew {
  /** What a narrow row takes in one of Spark's compressed shuffle blocks. */
  private static final double BYTES_PER_ROW = 16;

  private final double[] work;
  private final Target target;

  public SizeSkew(long[] bytesByPartition, PlannerLimits limits) {
    work =
        Arrays.stream(bytesByPartition)
            .mapToDouble(bytes -> (double) bytes / BYTES_PER_ROW)
            .toArray();
    target = Target.of(work, 0, limits);
  }

  public boolean isSkewed(int partition) {
    return target.isSkewed(PartitionRange.of(partition), work[partition]);
  }

  public boolean isAnySkewed() {
    return IntStream.range(0, work.length).anyMatch(this::isSkewed);
  }

  /** The same partitions, with each skewed one in a range of its own. */
  public List<PartitionRange> isolate(List<PartitionRange> ranges) {
    return new RangeRefiner(work, target, range -> false).refine(ranges);
  }

  /** The size to cut a skewed partition to. */
  public long pieceBytes() {
    return (long) (target.pieceWork() * BYTES_PER_ROW);
  }
}
