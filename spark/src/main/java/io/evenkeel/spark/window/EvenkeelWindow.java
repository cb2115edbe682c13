package io.evenkeel.spark.window;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.plan.WindowLayout;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.spark.columns.BatchPlan;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.join.SideReader;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.report.OperatorMetrics;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * Sorts column batches and adds a column for each of a window's measures. It spills, and cuts its
 * skewed partitions across tasks. Its child is one of our exchanges, or an {@link EvenkeelInput}.
 */
public final class EvenkeelWindow extends BatchPlan {
  private static final long serialVersionUID = 1;

  private final List<Expression> clustering;
  private final List<SortOrder> ordering;
  private final List<Expression> derived;
  private final List<Attribute> results;
  private final WindowRecipe recipe;
  private final transient @Nullable WindowLayout layout;
  private final SparkPlan child;

  /**
   * @param derived what is computed for each row before it is sorted
   * @param layout null until the input is complete, and wherever Spark keeps the stage's partitions
   *     as they are; the window then runs one task for each
   */
  public EvenkeelWindow(
      List<Expression> clustering,
      List<SortOrder> ordering,
      List<Expression> derived,
      List<Attribute> results,
      WindowRecipe recipe,
      @Nullable WindowLayout layout,
      SparkPlan child) {
    super(clustering, ordering, derived, results, recipe, layout, child);
    this.clustering = clustering;
    this.ordering = ordering;
    this.derived = derived;
    this.results = results;
    this.recipe = recipe;
    this.layout = layout;
    this.child = child;
  }

  public SparkPlan child() {
    return child;
  }

  public List<Expression> clustering() {
    return clustering;
  }

  public WindowRecipe recipe() {
    return recipe;
  }

  public Optional<WindowLayout> layout() {
    return Optional.ofNullable(layout);
  }

  public Reason reason() {
    return layout().map(WindowLayout::reason).orElse(Reason.WINDOW);
  }

  public EvenkeelWindow withLayout(@Nullable WindowLayout newLayout) {
    EvenkeelWindow copy =
        new EvenkeelWindow(clustering, ordering, derived, results, recipe, newLayout, child);
    copy.copyTagsFrom(this);
    return copy;
  }

  @Override
  public String nodeName() {
    return super.nodeName() + (isCut() ? "(skew=true)" : "");
  }

  @Override
  public List<Attribute> outputAttributes() {
    return Stream.concat(Plans.output(child).stream(), results.stream()).toList();
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(results));
  }

  @Override
  public Partitioning outputPartitioning() {
    return isCut()
        ? new UnknownPartitioning(layout().orElseThrow().tasks())
        : child.outputPartitioning();
  }

  @Override
  protected List<SortOrder> ordering() {
    return ordering;
  }

  @Override
  protected List<Distribution> requiredDistributions() {
    // A layout that cuts says itself where each task's rows come from.
    return isCut() ? super.requiredDistributions() : List.of(Expressions.clusteredBy(clustering));
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of(
        results,
        clustering,
        ordering.subList(clustering.size(), ordering.size()),
        "reason=" + reason());
  }

  @Override
  protected Metrics createMetrics() {
    Metrics metrics = OperatorMetrics.create(sparkContext());
    return isCut() ? metrics.addShuffle(sparkContext()) : metrics;
  }

  @Override
  protected RDD<Batch> createRuns() {
    WindowLayout tasks =
        layout()
            .orElseGet(
                () -> WindowLayout.uncut(SideReader.wholePartitionsOf(child), Reason.WINDOW));
    WindowRunner runner =
        new WindowRunner(
            recipe, Plans.output(child), derived, OperatorMetrics.memoryOf(nodeMetrics()));
    SQLMetric outputRows = nodeMetrics().get(OperatorMetrics.OUTPUT_ROWS);
    RDD<Batch> rows = new WindowAssembler(child, runner, nodeMetrics()).assemble(tasks);
    OperatorMetrics.add(nodeMetrics(), tasks);
    OperatorMetrics.postLayouts(nodeMetrics(), sparkContext());
    return MappedRdd.peeking(rows, Batch.class, batch -> outputRows.add(batch.size()));
  }

  private boolean isCut() {
    return layout != null && layout.scattersKeys();
  }
}
