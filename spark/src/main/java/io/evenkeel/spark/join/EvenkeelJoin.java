package io.evenkeel.spark.join;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.columns.PackedSchema;
import io.evenkeel.spark.columns.PipelineStart;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.report.OperatorMetrics;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * What all our joins share: they find runs of {@link Matches}, and start a generated pipeline from
 * those. They promise no order.
 */
public abstract class EvenkeelJoin extends PipelineStart<Matches> {
  private static final long serialVersionUID = 1;

  protected EvenkeelJoin(@Nullable Object... constructorArguments) {
    super(constructorArguments);
  }

  public abstract JoinType joinType();

  /** What pairs must satisfy beyond equal {@link #keys}. */
  public abstract @Nullable Expression condition();

  public abstract Reason reason();

  protected abstract RDD<Matches> findMatches(Metrics metrics);

  public List<Expression> keys(Side side) {
    return List.of();
  }

  public final SparkPlan child(Side side) {
    return Plans.child(this, side);
  }

  public final JoinOutput joinOutput() {
    return JoinTypes.outputOf(joinType()).orElseThrow();
  }

  /** The columns of a side that is packed with this join's {@link #keys}. */
  public final PackedSchema schema(Side side) {
    return PackedSchema.of(Plans.output(child(side)), keys(side));
  }

  @Override
  public final List<Attribute> outputAttributes() {
    return columns().all();
  }

  @Override
  protected final List<Object> shownArguments() {
    List<Object> arguments =
        new ArrayList<>(List.of(keys(Side.LEFT), keys(Side.RIGHT), joinType()));
    Expression condition = condition();
    if (condition != null) {
      arguments.add(condition);
    }
    arguments.add("reason=" + reason());
    return arguments;
  }

  @Override
  protected Metrics createMetrics() {
    return OperatorMetrics.create(sparkContext());
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    return JoinRows.of(runs(), columns());
  }

  @Override
  protected final String loop(CodegenContext context) {
    return new JoinCode(context, columns(), joinOutput()).produce(this);
  }

  @Override
  protected final RDD<Matches> createRuns() {
    SQLMetric outputRows = nodeMetrics().get(OperatorMetrics.OUTPUT_ROWS);
    RDD<Matches> matches = findMatches(nodeMetrics());
    OperatorMetrics.postLayouts(nodeMetrics(), sparkContext());
    return MappedRdd.peeking(matches, Matches.class, run -> outputRows.add(run.size()));
  }

  private JoinColumns columns() {
    return JoinColumns.of(
        joinType(), Plans.output(child(Side.LEFT)), Plans.output(child(Side.RIGHT)));
  }
}
