package io.evenkeel.spark.rdd;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ContentShare;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.spark.interop.JavaRdd;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.memory.MemoryMetrics;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/** Reads one {@link Slice} of a shuffle in each partition. */
public final class SliceRdd extends JavaRdd<Batch> {
  private static final long serialVersionUID = 1;

  private static final long DEFAULT_MAX_SORT_BYTES = 1 << 30;

  /** Opens the memory and spill space of one task. */
  public interface WorkspaceFactory extends Serializable {
    Workspace open(TaskContext task);
  }

  private record SlicePartition(int index, Slice slice) implements Partition {}

  private final Shuffle shuffle;
  private final KeyedSchema schema;
  private final transient List<Slice> slices;

  /** Null unless the rows must come in the order in which they were written. */
  private final @Nullable WorkspaceFactory workspaces;

  public SliceRdd(Shuffle shuffle, KeyedSchema schema, List<Slice> slices) {
    this(shuffle, schema, slices, null);
  }

  private SliceRdd(
      Shuffle shuffle,
      KeyedSchema schema,
      List<Slice> slices,
      @Nullable WorkspaceFactory workspaces) {
    super(shuffle.dependency().rdd().context(), List.of(shuffle.dependency()), Batch.class);
    this.shuffle = shuffle;
    this.schema = schema;
    this.slices = slices;
    this.workspaces = workspaces;
    shuffle.allowBatchFetch();
  }

  /** Reads each of the shuffle's partitions whole. */
  public static SliceRdd ofAll(Shuffle shuffle, KeyedSchema schema) {
    List<PartitionRange> partitions = PartitionRange.eachOf(shuffle.partitions());
    return new SliceRdd(shuffle, schema, partitions.stream().map(Slice::whole).toList());
  }

  /**
   * Gives each partition's rows by map task, and those of one map task in the order written.
   *
   * @param workspaces used only if the shuffle delivers a block's records in another order
   */
  public SliceRdd inOrder(WorkspaceFactory workspaces) {
    return new SliceRdd(shuffle, schema, slices, workspaces);
  }

  /** Like {@link #inOrder(WorkspaceFactory)}, for an operator that has no size limit of its own. */
  public SliceRdd inOrder(MemoryMetrics memory) {
    return inOrder(task -> memory.open(task, DEFAULT_MAX_SORT_BYTES));
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, slices.size())
        .mapToObj(index -> new SlicePartition(index, slices.get(index)))
        .toArray(Partition[]::new);
  }

  @Override
  protected List<String> preferredHosts(Partition partition) {
    Slice slice = ((SlicePartition) partition).slice();
    return slice.partitions().stream()
        .flatMap(range -> shuffle.hosts(range, slice.startMapper(), slice.endMapper()).stream())
        .distinct()
        .toList();
  }

  @Override
  protected Iterator<Batch> open(Partition partition, TaskContext task) {
    Slice slice = ((SlicePartition) partition).slice();
    BatchSource rows =
        workspaces == null
            ? new UnorderedReader(slice, task)
            : new OrderedSliceReader(shuffle, schema, slice, workspaces.open(task), task);
    return new PullIterator<>(ContentShare.of(rows, schema, slice.share())::next);
  }

  private final class UnorderedReader implements BatchSource {
    private final Slice slice;
    private final TaskContext task;
    private final Iterator<PartitionRange> ranges;
    private final BatchCodec codec = new BatchCodec();
    private final Batch batch = schema.newBatch();
    private Iterator<byte[]> records = Collections.emptyIterator();

    UnorderedReader(Slice slice, TaskContext task) {
      this.slice = slice;
      this.task = task;
      ranges = slice.partitions().iterator();
    }

    @Override
    public @Nullable Batch next() {
      while (!records.hasNext()) {
        if (!ranges.hasNext()) {
          return null;
        }
        records = shuffle.read(ranges.next(), slice.startMapper(), slice.endMapper(), task);
      }
      codec.decode(records.next(), batch);
      return batch;
    }
  }
}
