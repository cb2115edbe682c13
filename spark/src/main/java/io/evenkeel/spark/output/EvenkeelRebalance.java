package io.evenkeel.spark.output;

import io.evenkeel.core.plan.Layout;
import io.evenkeel.core.plan.StoredOutputPlanner;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.Router;
import io.evenkeel.spark.balance.RetryAnalysis;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.columns.RowPacker;
import io.evenkeel.spark.columns.Unpacker;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.rdd.PickedRdd;
import io.evenkeel.spark.rdd.SliceRdd;
import io.evenkeel.spark.report.OperatorMetrics;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * Redistributes the rows of split partitions by the partition columns of the table being written.
 * Each split would otherwise write a file into every table partition. Distant partitions pass
 * through in the task that computes them.
 */
public final class EvenkeelRebalance extends JavaPlan {
  private static final long serialVersionUID = 1;

  /** Enough that a large table partition seldom shares its bucket with another. */
  private static final int BUCKET_COUNT = 512;

  private final List<Expression> columns;
  private final transient Layout layout;
  private final boolean keepsOrder;
  private final SparkPlan child;
  private transient @Nullable RDD<InternalRow> rows;

  /**
   * @param layout of the operator that is split
   * @param keepsOrder whether the rows of each table partition must keep their order across splits
   */
  public EvenkeelRebalance(
      List<Expression> columns, Layout layout, boolean keepsOrder, SparkPlan child) {
    super(columns, layout, keepsOrder, child);
    this.columns = columns;
    this.layout = layout;
    this.keepsOrder = keepsOrder;
    this.child = child;
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(columns);
  }

  @Override
  protected Metrics createMetrics() {
    return OperatorMetrics.ofMemory(sparkContext()).addShuffle(sparkContext());
  }

  /** Memoized, since it runs a job. */
  @Override
  public synchronized RDD<InternalRow> doExecute() {
    if (rows == null) {
      RDD<InternalRow> input = child.execute();
      List<List<Integer>> tasksByRange = layout.tasksByRange();
      List<Integer> rebalanced = new ArrayList<>();
      List<Integer> unchanged = new ArrayList<>();
      for (int range = 0; range < tasksByRange.size(); range++) {
        // Isolating a skewed partition leaves a range on each side that Spark may not have had.
        boolean isNearSplit =
            tasksByRange
                .subList(Math.max(0, range - 1), Math.min(tasksByRange.size(), range + 2))
                .stream()
                .anyMatch(tasks -> tasks.size() > 1);
        (isNearSplit ? rebalanced : unchanged).addAll(tasksByRange.get(range));
      }
      rows =
          PickedRdd.concat(
              List.of(
                  rebalanceRows(PickedRdd.of(input, rebalanced, InternalRow.class)),
                  PickedRdd.of(input, unchanged, InternalRow.class)),
              InternalRow.class);
    }
    return rows;
  }

  private RDD<InternalRow> rebalanceRows(RDD<InternalRow> splits) {
    PackedSchema packed = PackedSchema.of(outputAttributes(), columns);
    KeyedSchema schema = packed.columns();
    BatchShuffle shuffle =
        new BatchShuffle(
            RowPacker.batchesOf(splits, packed.output(), packed.derivedKeys()),
            schema,
            mapIndex -> Router.byKey(schema, BUCKET_COUNT),
            BUCKET_COUNT,
            RetryAnalysis.chooseForInternalShuffle(child),
            nodeMetrics());
    BatchShuffle.run(List.of(shuffle));
    SliceRdd batches =
        shuffle.read(StoredOutputPlanner.assignBuckets(shuffle.statistics(), layout.splits()));
    return Unpacker.rowsOf(
        keepsOrder ? batches.inOrder(OperatorMetrics.memoryOf(nodeMetrics())) : batches,
        packed.output());
  }
}
