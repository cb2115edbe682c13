package io.evenkeel.spark.join;

import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ContentShare;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.EvenkeelVectorPack;
import io.evenkeel.spark.filter.EvenkeelKeyFilter;
import io.evenkeel.spark.filter.EvenkeelSkip;
import io.evenkeel.spark.interop.JavaRdd;
import io.evenkeel.spark.interop.ScanPartitions;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.jspecify.annotations.Nullable;

/**
 * A side that is read from a bucketed or storage-partitioned table, with no exchange. The planner
 * cuts and copies it as it does a shuffle, with the table's files in place of map tasks' blocks.
 */
public final class StoredSide {
  /** These hand a partition to the scan as it is, and keep nothing from one row to the next. */
  private static final List<Class<?>> ROW_BY_ROW =
      List.of(
          EvenkeelInput.class,
          EvenkeelPack.class,
          EvenkeelVectorPack.class,
          EvenkeelKeyFilter.class,
          EvenkeelSkip.class,
          ProjectExec.class,
          FilterExec.class,
          ColumnarToRowExec.class,
          InputAdapter.class,
          WholeStageCodegenExec.class);

  private StoredSide() {}

  /** Empty unless the side is such a table, and may be read more than once. */
  public static Optional<JoinInput> describe(SparkPlan side) {
    SparkPlan scan = scanOf(side);
    return ScanPartitions.of(scan)
        .filter(any -> Lineage.isReproducible(side))
        .map(ScanPartitions::sizes)
        .filter(
            sizes -> !sizes.isEmpty() && sizes.size() == side.outputPartitioning().numPartitions())
        .map(sizes -> {
          double rowsPerUnit =
              RowEstimates.of(scan)
                  / (double) Math.max(1, sizes.stream().flatMapToLong(LongStream::of).sum());
          List<long[]> rows =
              sizes.stream()
                  .map(units ->
                      LongStream.of(units)
                          .map(size -> Math.round((double) size * rowsPerUnit))
                          .toArray())
                  .toList();
          return new JoinInput.Shuffled(
              ExchangeStatistics.ofStored(rows, (long) RowEstimates.bytesPerRow(side)),
              JoinInput.Shuffled.NO_PARTITION,
              true);
        });
  }

  /** Reads slices of a side that has been {@linkplain #describe described}. */
  static RDD<Batch> read(SparkPlan side, KeyedSchema schema, List<Slice> slices) {
    // Another extension may have replaced the scan since. Each partition is then one unit.
    ScanPartitions partitions = ScanPartitions.of(scanOf(side)).orElse(ScanPartitions.UNKNOWN);
    RDD<Batch> whole = EvenkeelPack.batchesOf(side);
    List<Part> parts = new ArrayList<>();
    for (Slice slice : slices) {
      int[] indexes = slice.eachPartition().toArray();
      if (indexes.length != 1) {
        throw new IllegalStateException("The partitions of a table were coalesced: " + slice);
      }
      parts.add(
          new Part(
              parts.size(),
              partitions
                  .part(whole.partitions()[indexes[0]], slice.startMapper(), slice.endMapper())
                  .orElse(null),
              slice));
    }
    return new PartsRdd(whole, schema, parts);
  }

  private static SparkPlan scanOf(SparkPlan node) {
    return Lineage.isAny(node, ROW_BY_ROW) ? scanOf(node.children().head()) : node;
  }

  private record Part(int index, @Nullable Partition ofScan, Slice slice) implements Partition {}

  private static final class PartsRdd extends JavaRdd<Batch> {
    private static final long serialVersionUID = 1;

    private final RDD<Batch> whole;
    private final KeyedSchema schema;
    private final transient List<Part> parts;

    PartsRdd(RDD<Batch> whole, KeyedSchema schema, List<Part> parts) {
      super(
          whole.context(),
          List.of(
              narrowDependency(
                  whole,
                  parts.stream()
                      .mapToInt(part -> part.slice().partitions().get(0).start())
                      .toArray())),
          Batch.class);
      this.whole = whole;
      this.schema = schema;
      this.parts = parts;
    }

    @Override
    public Partition[] getPartitions() {
      return parts.toArray(Partition[]::new);
    }

    @Override
    protected Iterator<Batch> open(Partition partition, TaskContext task) {
      Part part = (Part) partition;
      BatchSource rows =
          part.ofScan() == null
              ? BatchSource.EMPTY
              : PullIterator.sourceOf(read(whole, part.ofScan(), task));
      return new PullIterator<>(ContentShare.of(rows, schema, part.slice().share())::next);
    }
  }
}
