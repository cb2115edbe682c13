package io.evenkeel.spark.aggregate;

import static java.util.Objects.requireNonNull;

import io.evenkeel.spark.interop.Aggregates;
import io.evenkeel.spark.interop.Codegen;
import io.evenkeel.spark.interop.JavaCodegenPlan;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.report.OperatorMetrics;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * Spark's sort-based aggregate, in its child's generated loop. Spark's own leaves that loop, and
 * passes every row and buffer through projections.
 */
public final class EvenkeelAggregate extends JavaCodegenPlan {
  private static final long serialVersionUID = 1;

  private final List<NamedExpression> keys;
  private final List<AggregateExpression> calls;
  private final List<Attribute> callResults;
  private final List<NamedExpression> results;
  private final SparkPlan child;
  private transient @Nullable GroupCode code;

  public EvenkeelAggregate(
      List<NamedExpression> keys,
      List<AggregateExpression> calls,
      List<Attribute> callResults,
      List<NamedExpression> results,
      SparkPlan child) {
    super(keys, calls, callResults, results, child);
    this.keys = keys;
    this.calls = calls;
    this.callResults = callResults;
    this.results = results;
    this.child = child;
  }

  static EvenkeelAggregate replacing(SortAggregateExec node, SparkPlan child) {
    EvenkeelAggregate ours =
        new EvenkeelAggregate(
            Scala.list(node.groupingExpressions()),
            Scala.list(node.aggregateExpressions()),
            Scala.list(node.aggregateAttributes()),
            Scala.list(node.resultExpressions()),
            child);
    ours.copyTagsFrom(node);
    return ours;
  }

  /** The node that gives the same rows without generated code. */
  public SortAggregateExec asSparks() {
    return Aggregates.sorted(keys, calls, callResults, results, child);
  }

  @Override
  public List<Attribute> outputAttributes() {
    return results.stream().map(NamedExpression::toAttribute).toList();
  }

  @Override
  public AttributeSet producedAttributes() {
    return asSparks().producedAttributes();
  }

  @Override
  public Partitioning outputPartitioning() {
    return asSparks().outputPartitioning();
  }

  @Override
  protected List<SortOrder> ordering() {
    return Scala.list(asSparks().outputOrdering());
  }

  @Override
  public SparkPlan doCanonicalize() {
    return asSparks().canonicalized();
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(keys, calls);
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics()
        .addCount(sparkContext(), OperatorMetrics.OUTPUT_ROWS, "number of output rows");
  }

  @Override
  public RDD<InternalRow> doExecute() {
    SQLMetric groups = nodeMetrics().get(OperatorMetrics.OUTPUT_ROWS);
    return MappedRdd.peeking(
        session().withActive(this::asSparks).execute(), InternalRow.class, row -> groups.add(1));
  }

  @Override
  protected List<RDD<InternalRow>> codegenInputs() {
    return Scala.list(((CodegenSupport) child).inputRDDs());
  }

  @Override
  public AttributeSet usedInputs() {
    return inputSet();
  }

  @Override
  public boolean canCheckLimitNotReached() {
    return true;
  }

  @Override
  public String doProduce(CodegenContext context) {
    String groups = metricTerm(context, OperatorMetrics.OUTPUT_ROWS);
    GroupCode group =
        new GroupCode(
            context,
            new GroupExpressions(asSparks()),
            row -> groups + ".add(1);\n" + emitRow(context, row));
    code = group;
    // The child's code returns at its end, when a row waits to be read, and when a limit is met.
    String addRows =
        Codegen.method(context, "void", "addRows", ((CodegenSupport) child).produce(context, this));
    return addRows + "();\n" + group.finish(limitNotReachedCond() + " !shouldStop() &&");
  }

  @Override
  protected String consumeRow(CodegenContext context, List<ExprCode> input) {
    return requireNonNull(code).add(input);
  }
}
