package io.evenkeel.spark.filter;

import io.evenkeel.core.plan.SavingsPlanner;
import io.evenkeel.core.plan.SavingsPlanner.Size;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.savings.Sizes;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;

/** Finds the lowest places in a join's larger side at which its keys are worth testing. */
final class FilterPlacer {
  /** Makes what stands at one such place. */
  interface Placement {
    SparkPlan at(SparkPlan node, Descent descent);
  }

  private final SavingsPlanner planner;
  private final Sizes sizes;
  private final Size source;
  private final Predicate<SparkPlan> isShared;
  private final Placement placement;

  /**
   * @param isShared tells the exchanges that serve other consumers too
   */
  FilterPlacer(
      SavingsPlanner planner,
      Sizes sizes,
      Size source,
      Predicate<SparkPlan> isShared,
      Placement placement) {
    this.planner = planner;
    this.sizes = sizes;
    this.source = source;
    this.isShared = isShared;
    this.placement = placement;
  }

  /** Empty if there is no such place. */
  Optional<SparkPlan> place(SparkPlan node, Descent descent) {
    if (descent.isOver() || (node instanceof Exchange && isShared.test(node))) {
      return Optional.empty();
    }
    if (isScan(node)) {
      return placeAbove(node, descent);
    }
    List<SparkPlan> children = Plans.children(node);
    boolean placed = false;
    for (int i = 0; i < children.size(); i++) {
      SparkPlan child = children.get(i);
      Descent below = descent.into(node, i);
      Optional<SparkPlan> changed = place(child, below);
      if (changed.isEmpty() && node instanceof EvenkeelPack && below.exchanges() > 0) {
        changed = placeAbove(child, below);
      }
      placed |= changed.isPresent();
      children.set(i, changed.orElse(child));
    }
    return placed ? Optional.of(node.withNewChildren(Scala.seq(children))) : Optional.empty();
  }

  private Optional<SparkPlan> placeAbove(SparkPlan node, Descent descent) {
    // Where nothing is shuffled on the way, the join drops rows as fast. Only a file scan gains.
    boolean saves =
        descent.exchanges() > 0 || node.collectLeaves().head() instanceof FileSourceScanExec;
    return sizes
        .estimate(node)
        .filter(size -> saves && planner.isWorthFiltering(source, size.rows()))
        .map(size -> placement.at(node, descent));
  }

  /**
   * AQE maps a table and the filter and projection on it to one logical plan, so they stay
   * together.
   */
  private static boolean isScan(SparkPlan node) {
    if (node instanceof ProjectExec || node instanceof FilterExec) {
      return isScan(node.children().head());
    }
    return node.children().isEmpty() && !(node instanceof ExchangeQueryStageExec);
  }
}
