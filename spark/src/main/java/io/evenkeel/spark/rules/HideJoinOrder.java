package io.evenkeel.spark.rules;

import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.window.EvenkeelWindow;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.window.WindowExec;

/**
 * Keeps Spark from relying on the order of a join that we are about to replace.
 *
 * <p>Spark drops every sort that a sort-merge join makes redundant, and leaves no trace of it. With
 * the order hidden, those sorts stay. The join itself is not replaced yet, because Spark lines up
 * keys, buckets and storage partitions only for its own join nodes.
 *
 * <pre>
 * Sort                    Sort
 * +- SortMergeJoin   =>   +- EvenkeelUnordered
 *                            +- SortMergeJoin
 * </pre>
 */
public final class HideJoinOrder {
  private HideJoinOrder() {}

  public static SparkPlan apply(SparkPlan plan, Settings settings) {
    if (settings.get(Setting.MODE) != Mode.ON) {
      return plan;
    }
    return Plans.rewriteUp(
        plan,
        node ->
            (node instanceof ShuffledJoin join && Refusals.byQuery(join, settings).isEmpty())
                    || isPartialAggregateOfOurs(node)
                ? new EvenkeelUnordered(node)
                : node);
  }

  /**
   * Spark 4.3 would fuse it with the aggregate's second half, and a split join or window runs only
   * the first in its pieces.
   */
  private static boolean isPartialAggregateOfOurs(SparkPlan node) {
    return node instanceof BaseAggregateExec aggregate
        && aggregate.requiredChildDistributionExpressions().isEmpty()
        && Plans.nodes(node)
            .anyMatch(below ->
                below instanceof EvenkeelUnordered
                    || below instanceof WindowExec
                    || below instanceof EvenkeelWindow);
  }
}
