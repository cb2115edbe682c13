package io.evenkeel.spark.columns;

import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Does the work of an {@link EvenkeelPack} straight from a scan's column batches, where nothing
 * between them does more than drop columns, NULLs and unwanted keys. Its child is the scan, or
 * {@link RowSelector.Node}s on it.
 */
public final class EvenkeelVectorPack extends JavaPlan {
  private static final long serialVersionUID = 1;
  private static final String OUTPUT_ROWS = "numOutputRows";

  private final List<Attribute> output;
  private final List<Attribute> notNull;
  private final List<Expression> extras;
  private final SparkPlan child;

  public EvenkeelVectorPack(
      List<Attribute> output, List<Attribute> notNull, List<Expression> extras, SparkPlan child) {
    super(output, notNull, extras, child);
    this.output = output;
    this.notNull = notNull;
    this.extras = extras;
    this.child = child;
  }

  @Override
  public List<Attribute> outputAttributes() {
    return output;
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(output, notNull.stream().map(IsNotNull::new).toList());
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics().addCount(sparkContext(), OUTPUT_ROWS, "number of output rows");
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Attribute> scanned = Plans.output(child);
    List<RowSelector.Factory> filters = new ArrayList<>();
    for (Attribute column : notNull) {
      int place = Expressions.indexOf(column, scanned);
      filters.add(() -> RowSelector.notNull(place));
    }
    SparkPlan scan = child;
    while (scan instanceof RowSelector.Node filter) {
      // The lowest comes first.
      filters.add(notNull.size(), filter.selectors());
      scan = scan.children().head();
    }
    VectorPacker.Recipe recipe =
        new VectorPacker.Recipe(scanned, filters, output, extras, nodeMetrics().get(OUTPUT_ROWS));
    return new MappedRdd<>(
        scan.executeColumnar(),
        InternalRow.class,
        (batches, partition, task) -> new PullIterator<>(new VectorPacker(recipe, batches)::next));
  }
}
