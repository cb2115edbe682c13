package io.evenkeel.spark.savings;

import io.evenkeel.spark.interop.JavaFusedStep;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.rdd.MappedRdd;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;

/**
 * Counts the rows that a join would have shuffled, had its other side not turned out to be small.
 */
public final class EvenkeelUnshuffled extends JavaFusedStep {
  private static final long serialVersionUID = 1;

  public static final String ROWS = "numUnshuffledRows";

  public EvenkeelUnshuffled(SparkPlan child) {
    super(child);
  }

  /** Puts one on each such join's streamed side, unless that had been shuffled already. */
  public static SparkPlan insertAll(SparkPlan stage) {
    return Plans.rewriteUp(
        stage,
        node ->
            node instanceof BroadcastHashJoinExec
                    && Plans.children(node).stream().anyMatch(Savings::isMeasuredBroadcast)
                ? Plans.mapChildren(
                    node,
                    side ->
                        side instanceof QueryStageExec || side instanceof AQEShuffleReadExec
                            ? side
                            : new EvenkeelUnshuffled(side))
                : node);
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics().addCount(sparkContext(), ROWS, "number of rows not shuffled");
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SQLMetric rows = nodeMetrics().get(ROWS);
    return MappedRdd.peeking(child().execute(), InternalRow.class, row -> rows.add(1));
  }

  @Override
  protected String consumeRow(CodegenContext context, List<ExprCode> input) {
    return metricTerm(context, ROWS) + ".add(1);\n" + emitRow(context, input);
  }
}
