package io.evenkeel.spark.aggregate;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.spark.columns.BatchPlan;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.condition.SortKeys;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.memory.MemoryMetrics;
import io.evenkeel.spark.rdd.SortedRdds;
import io.evenkeel.spark.report.OperatorMetrics;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;

/** Sorts each partition as column batches, and spills. Its child is an {@link EvenkeelInput}. */
public final class EvenkeelSort extends BatchPlan {
  private static final long serialVersionUID = 1;

  private final List<SortOrder> ordering;
  private final long maxBytes;
  private final SparkPlan child;

  public EvenkeelSort(List<SortOrder> ordering, long maxBytes, SparkPlan child) {
    super(ordering, maxBytes, child);
    this.ordering = ordering;
    this.maxBytes = maxBytes;
    this.child = child;
  }

  static boolean canReplace(SortExec sort) {
    return !sort.global()
        && Scala.list(sort.sortOrder()).stream()
            .map(SortOrder::child)
            .allMatch(key -> key instanceof Attribute && SortKeys.of(key).isPresent());
  }

  static EvenkeelSort replacing(SortExec sort, long maxBytes) {
    List<SortOrder> ordering = Scala.list(sort.sortOrder());
    return new EvenkeelSort(ordering, maxBytes, EvenkeelInput.over(sort.child(), keysOf(ordering)));
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  protected List<SortOrder> ordering() {
    return ordering;
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(ordering);
  }

  @Override
  protected Metrics createMetrics() {
    return OperatorMetrics.ofMemory(sparkContext());
  }

  @Override
  protected RDD<Batch> createRuns() {
    KeyedSchema schema = PackedSchema.of(outputAttributes(), keysOf(ordering)).columns();
    RowOrder order =
        new RowOrder(
            IntStream.range(0, ordering.size())
                .mapToObj(i -> SortKeys.by(ordering.get(i), schema.keys().get(i)))
                .toList());
    MemoryMetrics memory = OperatorMetrics.memoryOf(nodeMetrics());
    long limit = maxBytes;
    return SortedRdds.sortPartitions(
        EvenkeelPack.batchesOf(child),
        partition -> true,
        schema.kinds(),
        order,
        task -> memory.open(task, limit));
  }

  private static List<Expression> keysOf(List<SortOrder> ordering) {
    return ordering.stream().map(order -> SortKeys.of(order.child()).orElseThrow()).toList();
  }
}
