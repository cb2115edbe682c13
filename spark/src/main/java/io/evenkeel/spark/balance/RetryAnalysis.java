package io.evenkeel.spark.balance;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.aggregate.EvenkeelAggregate;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.output.EvenkeelRestoreOrder;
import java.util.List;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.python.EvalPythonExec;

/**
 * Chooses the {@link RetryCheck} of a shuffle from the plan that feeds it. Only the operators of
 * the shuffle's own stage are examined for determinism, since earlier stages have their own checks.
 * A source or UDF is trusted to be as deterministic as it declares, as Spark trusts it.
 */
public final class RetryAnalysis {
  private RetryAnalysis() {}

  /** For an exchange that replaces one of Spark's, and must be neither more nor less strict. */
  public static RetryCheck chooseForExchange(SparkPlan input) {
    RetryCheck check = chooseForReproducible(input);
    return check == RetryCheck.NONE && mayChangeOnRetry(input) ? RetryCheck.CHECKSUM : check;
  }

  /**
   * For a shuffle that Spark's plan does not have. Spark would recompute such an input only
   * together with its one consumer, whereas the readers of the shuffle may see different attempts.
   */
  public static RetryCheck chooseForInternalShuffle(SparkPlan input) {
    return mayChangeOnRetry(input) ? RetryCheck.INDETERMINATE : chooseForReproducible(input);
  }

  /** For an input that is known to repeat, apart from merged rows and position columns. */
  public static RetryCheck chooseForReproducible(SparkPlan input) {
    // Without checksums the two results are equivalent, and the walk crosses every earlier stage.
    boolean mayDiffer =
        Shuffle.usesChecksums(RetryCheck.CHECKSUM)
            && Plans.walkDistinct(input, RetryAnalysis::listInputsOfRows)
                .anyMatch(node ->
                    EvenkeelRestoreOrder.addsPosition(node)
                        || (node instanceof EvenkeelExchange exchange
                            && !exchange.merges().isEmpty()));
    return mayDiffer ? RetryCheck.NONE : RetryCheck.CHECKSUM;
  }

  private static boolean mayChangeOnRetry(SparkPlan input) {
    return !Lineage.repeatsInOrder(input)
        && !Plans.nodes(input).allMatch(RetryAnalysis::isFunctionOfInputRows);
  }

  private static boolean isFunctionOfInputRows(SparkPlan node) {
    if (EvenkeelRestoreOrder.addsPosition(node)) {
      return true;
    }
    return Plans.isDeterministic(node)
        && (node.children().isEmpty()
            || node instanceof EvalPythonExec
            || node instanceof CollectMetricsExec
            || Lineage.ignoresInputOrder(node));
  }

  /** The inputs in which merging shows in the node's output. */
  private static List<SparkPlan> listInputsOfRows(SparkPlan node) {
    if (node instanceof BaseAggregateExec || node instanceof EvenkeelAggregate) {
      return List.of();
    }
    boolean emitsLeftOnly =
        EquiJoin.in(node).filter(join -> !join.output().emitsAllPairs()).isPresent();
    return emitsLeftOnly ? List.of(Plans.child(node, Side.LEFT)) : Plans.listPlanInputs(node);
  }
}
