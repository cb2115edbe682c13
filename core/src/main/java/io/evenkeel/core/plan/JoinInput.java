package io.evenkeel.core.plan;

import io.evenkeel.core.statistics.ExchangeStatistics;

/** One side of a join, as the planner sees it. */
public sealed interface JoinInput {
  /**
   * The output of one of our exchanges, or a table that is stored in the right partitions.
   *
   * @param nullKeyPartition the partition to which Spark assigns a NULL key
   * @param reproducible whether a retried map task gives rows with the very same values, so that
   *     they may be shared out by content
   */
  record Shuffled(ExchangeStatistics statistics, int nullKeyPartition, boolean reproducible)
      implements JoinInput {

    /** As {@link #nullKeyPartition}, keeps a hash join from reading the NULL keys at all. */
    public static final int NO_PARTITION = -1;

    /** The extra partition. */
    public PartitionRange nullKeys() {
      return PartitionRange.of(statistics.partitions());
    }

    public Source.Slice everything() {
      return Source.Slice.whole(new PartitionRange(0, statistics.partitions() + 1));
    }

    public double rows(Source.Slice slice) {
      return (double) slice.eachPartition().mapToLong(statistics::rows).sum();
    }

    double work(Source.Slice slice) {
      return slice.eachPartition().mapToDouble(partition -> Load.work(statistics, partition)).sum();
    }
  }

  /** Rows that are already in the right partitions, such as those of an aggregate. */
  record Computed(double estimatedRows) implements JoinInput {}

  /** Another join in the same stage, whose pieces flow straight into this one. */
  record Joined(JoinNode join) implements JoinInput {}

  /** Another join in the same stage, whose pieces are put together again before this one. */
  record Merged(JoinNode join) implements JoinInput {}
}
