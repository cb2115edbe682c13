package io.evenkeel.spark.rdd;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.RowHasher;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.interop.ShuffleRecord;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/**
 * A small shuffle inside an operator, which sends each partition whole to one group. AQE never sees
 * it, and so cannot reject it as an extra exchange.
 */
public final class Gather {
  private Gather() {}

  /** Sends partition i to group {@code groupOfPartition[i]}. */
  public static Shuffle into(
      RDD<Batch> batches, int[] groupOfPartition, RetryCheck retryCheck, Metrics metrics) {
    boolean checksums = Shuffle.usesChecksums(retryCheck);
    RDD<ShuffleRecord> records =
        new MappedRdd<>(
            batches,
            ShuffleRecord.class,
            (input, partition, task) ->
                new PullIterator<>(new Encoder(input, groupOfPartition[partition], checksums)));
    return new Shuffle(
        records, IntStream.of(groupOfPartition).max().orElse(0) + 1, retryCheck, metrics);
  }

  /** Computes only the listed partitions, and makes a group of each list. */
  public static Shuffle groups(
      RDD<Batch> batches, List<List<Integer>> groups, RetryCheck retryCheck, Metrics metrics) {
    List<Integer> partitions = groups.stream().flatMap(List::stream).toList();
    int[] groupOfPartition =
        IntStream.range(0, groups.size())
            .flatMap(group -> groups.get(group).stream().mapToInt(partition -> group))
            .toArray();
    return into(
        PickedRdd.of(batches, partitions, Batch.class), groupOfPartition, retryCheck, metrics);
  }

  /**
   * For each group of consecutive map tasks, the slice that holds its rows. It names only those map
   * tasks, since an ordered read fetches one block at a time.
   */
  public static List<Slice> listGroupSlices(List<Integer> groupSizes) {
    List<Slice> slices = new ArrayList<>();
    int firstMapIndex = 0;
    for (int size : groupSizes) {
      slices.add(
          Slice.whole(PartitionRange.of(slices.size()))
              .ofMappers(firstMapIndex, firstMapIndex + size));
      firstMapIndex += size;
    }
    return slices;
  }

  /** Turns each batch of one map task into a record. */
  private static final class Encoder implements PullIterator.Producer<ShuffleRecord> {
    private final Iterator<Batch> input;
    private final int group;
    private final boolean checksums;
    private final BatchCodec codec = new BatchCodec();
    private int recordCount;

    Encoder(Iterator<Batch> input, int group, boolean checksums) {
      this.input = input;
      this.group = group;
      this.checksums = checksums;
    }

    @Override
    public @Nullable ShuffleRecord next() {
      if (!input.hasNext()) {
        return null;
      }
      Batch batch = input.next();
      long checksum =
          checksums ? LongStream.of(RowHasher.ofWholeRows(batch.width(), 0).hash(batch)).sum() : 0;
      return new ShuffleRecord(group, recordCount++, batch.size(), codec.encode(batch), checksum);
    }
  }
}
