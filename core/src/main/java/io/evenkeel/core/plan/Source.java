package io.evenkeel.core.plan;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/** Where a task gets the rows of one side. */
public sealed interface Source extends Serializable {
  /**
   * Part of a shuffle's output: what map tasks {@code [startMapper, endMapper)} sent to some
   * partitions, or a share of that. Nothing here depends on the order in which rows arrived, so a
   * retried map task cannot move a row to another slice.
   */
  record Slice(List<PartitionRange> partitions, int startMapper, int endMapper, Share share)
      implements Source {

    /** An end that includes the last map task, however many there are. */
    public static final int LAST_MAPPER = Integer.MAX_VALUE;

    public static Slice whole(List<PartitionRange> partitions) {
      return new Slice(List.copyOf(partitions), 0, LAST_MAPPER, Share.ALL);
    }

    public static Slice whole(PartitionRange partitions) {
      return whole(List.of(partitions));
    }

    /**
     * The range, and the extra partition for NULL keys if Spark assigns those to the range.
     *
     * @param partitions the count without the extra one
     */
    public static Slice withNullKeys(PartitionRange range, int partitions, int nullKeyPartition) {
      return range.contains(nullKeyPartition)
          ? whole(List.of(range, PartitionRange.of(partitions)))
          : whole(range);
    }

    public boolean contains(int partition) {
      return partitions.stream().anyMatch(range -> range.contains(partition));
    }

    public Slice ofMappers(int start, int end) {
      return new Slice(partitions, start, end, share);
    }

    Slice ofShare(Share newShare) {
      return new Slice(partitions, startMapper, endMapper, newShare);
    }

    public IntStream eachPartition() {
      return partitions.stream().flatMapToInt(PartitionRange::each);
    }
  }

  /** One partition of the operators below, computed in this task. */
  record Upstream(int partition) implements Source {
    public static List<Upstream> each(int partitions) {
      return IntStream.range(0, partitions).mapToObj(Upstream::new).toList();
    }
  }

  /** Partitions of the operators below that were computed once and shuffled, to be read often. */
  record Stashed(int group) implements Source {}

  /** The rows that the witness tasks of a group found. */
  record Witnesses(int group) implements Source {}

  record Nothing() implements Source {}
}
