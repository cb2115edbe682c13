package io.evenkeel.core.plan;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/** The shuffle partitions {@code [start, end)}. */
public record PartitionRange(int start, int end) implements Serializable {
  public static PartitionRange of(int partition) {
    return new PartitionRange(partition, partition + 1);
  }

  public static List<PartitionRange> eachOf(int partitions) {
    return IntStream.range(0, partitions).mapToObj(PartitionRange::of).toList();
  }

  public int size() {
    return end - start;
  }

  public boolean contains(int partition) {
    return partition >= start && partition < end;
  }

  IntStream each() {
    return IntStream.range(start, end);
  }

  PartitionRange shiftedBy(int offset) {
    return new PartitionRange(start + offset, end + offset);
  }

  double sum(double[] byPartition) {
    double sum = 0;
    for (int partition = start; partition < end; partition++) {
      sum += byPartition[partition];
    }
    return sum;
  }
}
