package io.evenkeel.spark.rdd;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.SortedRows;
import java.io.Serializable;
import java.util.List;
import java.util.function.IntPredicate;
import org.apache.spark.rdd.RDD;

/** Sorts the partitions of an RDD of batches. */
public final class SortedRdds {
  private SortedRdds() {}

  /** A stable sort that spills, of those partitions for which {@code isSorted} is true. */
  public static RDD<Batch> sortPartitions(
      RDD<Batch> input,
      PartitionFilter isSorted,
      List<ColumnKind> kinds,
      RowOrder order,
      SliceRdd.WorkspaceFactory workspaces) {
    return new MappedRdd<>(
        input,
        Batch.class,
        (batches, partition, task) ->
            isSorted.test(partition)
                ? new PullIterator<>(
                    new SortedRows(
                                PullIterator.sourceOf(batches), kinds, order, workspaces.open(task))
                            .batches()
                        ::next)
                : batches);
  }

  /** Selects partitions by their index. */
  public interface PartitionFilter extends IntPredicate, Serializable {}
}
