package io.evenkeel.spark.rdd;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.Labels;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.SortedRows;
import io.evenkeel.spark.interop.Shuffle;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Reads a slice one block at a time, and each block in the order of its record indexes. Spark's own
 * shuffle keeps that order, so records pass straight through. A remote shuffle service may not;
 * from the first record that is out of order, the rest of the block is sorted.
 */
final class OrderedSliceReader implements BatchSource {
  private final Shuffle shuffle;
  private final KeyedSchema schema;
  private final Slice slice;
  private final Workspace workspace;
  private final TaskContext task;
  private final PrimitiveIterator.OfInt partitions;
  private final int endMapIndex;
  private final BatchCodec codec = new BatchCodec();
  private final Batch batch;

  private int partition;
  private int nextMapIndex;
  private Iterator<byte[]> records = Collections.emptyIterator();
  private int expectedRecordIndex;
  private BatchSource sortedRemainder = BatchSource.EMPTY;

  OrderedSliceReader(
      Shuffle shuffle, KeyedSchema schema, Slice slice, Workspace workspace, TaskContext task) {
    this.shuffle = shuffle;
    this.schema = schema;
    this.slice = slice;
    this.workspace = workspace;
    this.task = task;
    partitions = slice.eachPartition().iterator();
    endMapIndex = Math.min(slice.endMapper(), shuffle.mappers());
    nextMapIndex = endMapIndex;
    batch = schema.newBatch();
  }

  @Override
  public @Nullable Batch next() {
    while (true) {
      Batch sorted = sortedRemainder.next();
      if (sorted != null) {
        return sorted.beside(schema.kinds().size(), Batch.viewOf(sorted.size()));
      }
      sortedRemainder = BatchSource.EMPTY;
      if (records.hasNext()) {
        byte[] record = records.next();
        if (Shuffle.getRecordIndex(record) == expectedRecordIndex++) {
          codec.decode(record, batch);
          return batch;
        }
        sortedRemainder = sortRemainder(record);
      } else if (!openNextBlock()) {
        return null;
      }
    }
  }

  private boolean openNextBlock() {
    workspace.close();
    while (nextMapIndex >= endMapIndex) {
      if (!partitions.hasNext()) {
        return false;
      }
      partition = partitions.nextInt();
      nextMapIndex = slice.startMapper();
    }
    records = shuffle.read(PartitionRange.of(partition), nextMapIndex, ++nextMapIndex, task);
    expectedRecordIndex = 0;
    return true;
  }

  /** The sort is stable, so the rows of one record keep their order. */
  private BatchSource sortRemainder(byte[] firstRecord) {
    List<ColumnKind> kinds =
        Stream.concat(schema.kinds().stream(), Stream.of(ColumnKind.LONG)).toList();
    BatchSource remainder = () -> records.hasNext() ? decodeWithIndex(records.next()) : null;
    RowOrder byRecordIndex = new RowOrder(List.of(RowOrder.Key.rising(kinds.size() - 1)));
    return new SortedRows(
            remainder.prepend(decodeWithIndex(firstRecord)), kinds, byRecordIndex, workspace)
        .batches();
  }

  private Batch decodeWithIndex(byte[] record) {
    codec.decode(record, batch);
    return requireNonNull(new Labels(() -> batch, Shuffle.getRecordIndex(record), 0).next());
  }
}
