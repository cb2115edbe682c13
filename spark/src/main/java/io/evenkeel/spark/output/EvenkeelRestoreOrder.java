package io.evenkeel.spark.output;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.batch.Router;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.spark.columns.BatchPlan;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.memory.MemoryMetrics;
import io.evenkeel.spark.rdd.SortedRdds;
import io.evenkeel.spark.report.OperatorMetrics;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Sends the rows of a join without a key back to the partitions and the order of its streamed side,
 * which Spark's nested loop keeps. The stored result then has the same files.
 *
 * <pre>
 *                       EvenkeelRestoreOrder
 * EvenkeelOrJoin        +- EvenkeelOrJoin
 * :- Scan a        =>      :- Project [*, monotonically_increasing_id()]
 * +- Scan b                :  +- Scan a
 *                          +- Scan b
 * </pre>
 */
public final class EvenkeelRestoreOrder extends BatchPlan {
  private static final long serialVersionUID = 1;

  private static final TreeNodeTag<Boolean> ADDS_POSITION =
      new TreeNodeTag<>("evenkeel_adds_position");

  /** {@code monotonically_increasing_id} holds the partition above this many bits. */
  private static final int ROW_INDEX_BITS = 33;

  private final Side streamedSide;
  private final long maxBytes;
  private final SparkPlan child;

  /**
   * @param child an {@link EvenkeelInput} whose last column is the position
   */
  public EvenkeelRestoreOrder(Side streamedSide, long maxBytes, SparkPlan child) {
    super(streamedSide, maxBytes, child);
    this.streamedSide = streamedSide;
    this.maxBytes = maxBytes;
    this.child = child;
  }

  /** The join, with its order restored if that is stored. Only for a plan that is final. */
  public static SparkPlan wrapIfStored(EvenkeelSearchJoin join, long maxBytes) {
    Side side = JoinConsumers.get(join).streamedSide();
    if (side == null || !isNeededFor(join) || addsPosition(join.unpacked(side))) {
      return join;
    }
    SparkPlan input = join.unpacked(side);
    Alias position = LogicalPlans.alias(new MonotonicallyIncreasingID(), "position");
    SparkPlan numbered = appendColumn(Plans.output(input), position, input);
    numbered.setTagValue(ADDS_POSITION, true);
    SparkPlan joined = join.withInput(side, numbered);
    SparkPlan columns =
        appendColumn(Plans.output(join), position.toAttribute().withNullability(true), joined);
    return new EvenkeelRestoreOrder(side, maxBytes, EvenkeelInput.over(columns, List.of()));
  }

  /** Whether the join's order is stored, and only this node can restore it. */
  public static boolean isNeededFor(EvenkeelSearchJoin join) {
    JoinConsumers consumers = JoinConsumers.get(join);
    Side side = consumers.streamedSide();
    return consumers.storesOrder()
        && side != null
        && (side == Side.LEFT || join.joinOutput().emitsAllPairs())
        && !join.broadcastsOtherSideOf(side);
  }

  /** Whether the node adds the position. That may differ on a retry, but decides only the order. */
  public static boolean addsPosition(SparkPlan node) {
    return node.getTagValue(ADDS_POSITION).isDefined();
  }

  private static SparkPlan appendColumn(
      List<Attribute> columns, NamedExpression last, SparkPlan input) {
    return new ProjectExec(
        Scala.seq(Stream.<NamedExpression>concat(columns.stream(), Stream.of(last)).toList()),
        input);
  }

  @Override
  public List<Attribute> outputAttributes() {
    List<Attribute> columns = Plans.output(child);
    // A copy, since tasks are sent the list and a view is not serializable.
    return List.copyOf(columns.subList(0, columns.size() - 1));
  }

  @Override
  protected Metrics createMetrics() {
    return OperatorMetrics.ofMemory(sparkContext()).addShuffle(sparkContext());
  }

  @Override
  protected RDD<Batch> createRuns() {
    EvenkeelSearchJoin join =
        Plans.nodes(child)
            .filter(EvenkeelSearchJoin.class::isInstance)
            .map(EvenkeelSearchJoin.class::cast)
            .findFirst()
            .orElseThrow();
    int streamedCount = join.child(streamedSide).execute().getNumPartitions();
    KeyedSchema schema = PackedSchema.of(Plans.output(child), List.of()).columns();
    int positionColumn = schema.kinds().size() - 1;
    // The join's own shuffles check its inputs, and a row's partition here repeats on a retry.
    BatchShuffle shuffle =
        new BatchShuffle(
            EvenkeelPack.batchesOf(child),
            schema,
            mapIndex -> createRouter(positionColumn, streamedCount),
            streamedCount,
            RetryCheck.NONE,
            nodeMetrics());
    int taskCount =
        streamedCount + (join.joinOutput().emitsUnmatched(streamedSide.other()) ? 1 : 0);
    MemoryMetrics memory = OperatorMetrics.memoryOf(nodeMetrics());
    long limit = maxBytes;
    return SortedRdds.sortPartitions(
        shuffle.read(PartitionRange.eachOf(taskCount).stream().map(Slice::whole).toList()),
        partition -> true,
        schema.kinds(),
        new RowOrder(List.of(RowOrder.Key.rising(positionColumn))),
        task -> memory.open(task, limit));
  }

  /** The unmatched rows of the other side have no position, and go to one more partition. */
  private static Router createRouter(int positionColumn, int streamedCount) {
    return (rows, partitionOfRow) -> {
      LongColumn positions = (LongColumn) rows.column(positionColumn);
      for (int row = 0; row < rows.size(); row++) {
        partitionOfRow[row] =
            positions.isNull(row) ? streamedCount : (int) (positions.get(row) >>> ROW_INDEX_BITS);
      }
    };
  }
}
