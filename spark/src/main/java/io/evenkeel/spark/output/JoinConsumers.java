package io.evenkeel.spark.output;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.LateColumns;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.ShuffledJoin;
import org.apache.spark.sql.execution.window.WindowExecBase;
import org.jspecify.annotations.Nullable;

/**
 * What the operators above a join can observe of Spark's own implementation of it. It is kept in a
 * tag, so that it takes no part in exchange reuse or dynamic partition pruning.
 *
 * @param readsInputFile whether {@code input_file_name()} or its like is evaluated in the join's
 *     task
 * @param observesOrder whether an operator computes values from the order of the rows
 * @param storesOrder whether that order decides how well files or a cache compress
 * @param rowLimit the rows after which the join need not go on
 * @param streamedSide the side whose order and partitions Spark's broadcast join keeps
 */
public record JoinConsumers(
    boolean readsInputFile,
    boolean observesOrder,
    boolean storesOrder,
    long rowLimit,
    @Nullable Side streamedSide)
    implements Serializable {
  private static final long NO_LIMIT = Long.MAX_VALUE;
  private static final JoinConsumers NONE = new JoinConsumers(false, false, false, NO_LIMIT, null);
  private static final TreeNodeTag<JoinConsumers> TAG = new TreeNodeTag<>("evenkeel_consumers");
  private static final List<Class<?>> INPUT_FILE_FUNCTIONS =
      List.of(InputFileName.class, InputFileBlockStart.class, InputFileBlockLength.class);

  /** Tags each of Spark's joins in a whole plan. Their replacements inherit the tag. */
  public static SparkPlan tagJoins(SparkPlan plan) {
    new JoinConsumers(false, false, StoredOutput.isStored(plan), NO_LIMIT, null).visit(plan, null);
    return plan;
  }

  /** Like {@link #tagJoins}, for a plan that AQE has not prepared. */
  public static SparkPlan tagJoinsIfUntagged(SparkPlan plan) {
    return Plans.nodes(plan)
            .anyMatch(node -> node instanceof BaseJoinExec && node.getTagValue(TAG).isEmpty())
        ? tagJoins(plan)
        : plan;
  }

  public static JoinConsumers get(SparkPlan join) {
    return Scala.optional(join.getTagValue(TAG)).orElse(NONE);
  }

  /** Why the join must stay Spark's, given the inputs whose order Spark's join passes on. */
  public Optional<Reason> findFallbackReason(List<SparkPlan> orderedInputs) {
    if (readsInputFile && orderedInputs.stream().anyMatch(JoinConsumers::scansInOwnStage)) {
      return Optional.of(Reason.INPUT_FILE_OBSERVED);
    }
    return observesOrder && orderedInputs.stream().anyMatch(UserOrder::isPresentIn)
        ? Optional.of(Reason.ORDER_OBSERVED)
        : Optional.empty();
  }

  private static boolean scansInOwnStage(SparkPlan node) {
    if (node instanceof Exchange || node instanceof ExchangeQueryStageExec) {
      return false;
    }
    return node.children().isEmpty()
        || Plans.children(node).stream().anyMatch(JoinConsumers::scansInOwnStage);
  }

  /**
   * @param groupingColumns of the nearest aggregate above, or null. Its groups come out in the
   *     order of a join only if they include the join's key.
   */
  private void visit(SparkPlan node, @Nullable AttributeSet groupingColumns) {
    Side streamed = findStreamedSide(node);
    if (node instanceof BaseJoinExec join) {
      // A shuffled hash join has no order of its own.
      boolean reachesOutput =
          !(join instanceof ShuffledHashJoinExec)
              && (groupingColumns == null || isGroupedByKey(join, groupingColumns));
      node.setTagValue(
          TAG,
          new JoinConsumers(
              readsInputFile, observesOrder, storesOrder && reachesOutput, rowLimit, streamed));
    }
    AttributeSet groupingBelow =
        node instanceof BaseAggregateExec aggregate
            ? AttributeSet.apply(
                Scala.seq(
                    Scala.list(aggregate.groupingExpressions()).stream()
                        .map(Expression.class::cast)
                        .toList()))
            : groupingColumns;
    JoinConsumers below = deriveForChildren(node);
    List<SparkPlan> children = Plans.children(node);
    for (int index = 0; index < children.size(); index++) {
      boolean isBuildSide = streamed != null && index == streamed.pick(1, 0);
      (isBuildSide ? NONE : below).visit(children.get(index), groupingBelow);
    }
  }

  private JoinConsumers deriveForChildren(SparkPlan node) {
    if (node instanceof TakeOrderedAndProjectExec || UserOrder.isOrderedWindow(node)) {
      return NONE;
    }
    // A block keeps its order in a shuffle, and so do ties in a sort. That still helps compression.
    if (node instanceof Exchange || (node instanceof SortExec sort && sort.global())) {
      return new JoinConsumers(false, false, storesOrder, NO_LIMIT, null);
    }
    boolean readsFileHere =
        Plans.listSubexpressions(node).anyMatch(part -> Lineage.isAny(part, INPUT_FILE_FUNCTIONS));
    boolean isAggregate = node instanceof BaseAggregateExec;
    return new JoinConsumers(
        readsFileHere || readsInputFile,
        UserOrder.isObservedBy(node) || (observesOrder && !isAggregate),
        storesOrder,
        deriveRowLimit(node),
        null);
  }

  private long deriveRowLimit(SparkPlan node) {
    if (node instanceof LimitExec limit && limit.limit() >= 0) {
      return Math.min(rowLimit, limit.limit());
    }
    boolean readsAllInput =
        node instanceof BaseAggregateExec
            || node instanceof SortExec
            || node instanceof ShuffledJoin
            || node instanceof WindowExecBase;
    return readsAllInput ? NO_LIMIT : rowLimit;
  }

  private static boolean isGroupedByKey(BaseJoinExec join, AttributeSet groupingColumns) {
    return Stream.of(join.leftKeys(), join.rightKeys())
        .anyMatch(keys -> keys.nonEmpty() && AttributeSet.apply(keys).subsetOf(groupingColumns));
  }

  private static @Nullable Side findStreamedSide(SparkPlan node) {
    if (node instanceof BroadcastNestedLoopJoinExec loop) {
      return loop.buildSide() instanceof BuildLeft$ ? Side.RIGHT : Side.LEFT;
    }
    return LateColumns.streamedSideOf(node).orElse(null);
  }
}
