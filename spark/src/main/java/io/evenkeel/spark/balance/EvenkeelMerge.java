package io.evenkeel.spark.balance;

import io.evenkeel.core.plan.Layout;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.columns.RowPacker;
import io.evenkeel.spark.columns.Unpacker;
import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.interop.SparkNodes;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.memory.MemoryMetrics;
import io.evenkeel.spark.rdd.Gather;
import io.evenkeel.spark.rdd.PickedRdd;
import io.evenkeel.spark.rdd.PickedRdd.Pick;
import io.evenkeel.spark.rdd.SliceRdd;
import io.evenkeel.spark.report.OperatorMetrics;
import io.evenkeel.spark.window.EvenkeelWindow;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Puts the pieces of split partitions together again, between the two halves of an aggregate on the
 * key of a join or a window. Only the partial results of those pieces are shuffled; every other
 * partition passes through in the task that computes it.
 */
public final class EvenkeelMerge extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final Partitioning partitioning;
  private final transient Layout layout;
  private final SparkPlan child;

  /**
   * @param partitioning what the child had before it was split
   * @param layout of the operator that split it
   */
  public EvenkeelMerge(Partitioning partitioning, Layout layout, SparkPlan child) {
    super(partitioning, layout, child);
    this.partitioning = partitioning;
    this.layout = layout;
    this.child = child;
  }

  static SparkPlan ifSplit(SparkPlan child, Layout layout) {
    return layout.scattersKeys()
        ? new EvenkeelMerge(
            Plans.rewriteUp(child, EvenkeelMerge::unsplit).outputPartitioning(), layout, child)
        : child;
  }

  private static SparkPlan unsplit(SparkPlan node) {
    if (node instanceof EvenkeelHashJoin join) {
      return join.withLayout(null);
    }
    return node instanceof EvenkeelWindow window ? window.withLayout(null) : node;
  }

  @Override
  public Partitioning outputPartitioning() {
    return partitioning;
  }

  @Override
  protected List<SortOrder> ordering() {
    return Scala.list(child.outputOrdering());
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of("pieces=" + layout.splits());
  }

  @Override
  protected Metrics createMetrics() {
    return OperatorMetrics.ofMemory(sparkContext()).addShuffle(sparkContext());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> pieces = child.execute();
    List<List<Integer>> tasksByRange = layout.tasksByRange();
    List<List<Integer>> split = tasksByRange.stream().filter(tasks -> tasks.size() > 1).toList();

    RDD<InternalRow> merged = merge(pieces, split);
    List<Pick<InternalRow>> picks = new ArrayList<>();
    int nextMerged = 0;
    for (List<Integer> tasks : tasksByRange) {
      picks.add(
          tasks.size() > 1 ? new Pick<>(merged, nextMerged++) : new Pick<>(pieces, tasks.get(0)));
    }
    return PickedRdd.of(sparkContext(), picks, InternalRow.class);
  }

  private RDD<InternalRow> merge(RDD<InternalRow> pieces, List<List<Integer>> groups) {
    List<Attribute> output = outputAttributes();
    // Each map task has one reader, so no two readers can see different attempts of it.
    Shuffle shuffle =
        Gather.groups(
            RowPacker.batchesOf(pieces, output, List.of()), groups, RetryCheck.NONE, nodeMetrics());
    MemoryMetrics memory = OperatorMetrics.memoryOf(nodeMetrics());
    // The splits of a window are in its order, which first, last and collect_list can observe.
    RDD<Batch> batches =
        new SliceRdd(
                shuffle,
                PackedSchema.of(output, List.of()).columns(),
                Gather.listGroupSlices(groups.stream().map(List::size).toList()))
            .inOrder(memory);
    RDD<InternalRow> rows = Unpacker.rowsOf(batches, output);
    return ordering().isEmpty() ? rows : SparkNodes.sortEachPartition(rows, output, ordering());
  }
}
