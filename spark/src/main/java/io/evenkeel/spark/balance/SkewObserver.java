package io.evenkeel.spark.balance;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.SizeSkew;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.report.Decisions;
import java.util.Optional;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;

/** In observe mode, notes the joins that would be split, judging by Spark's own shuffle sizes. */
public final class SkewObserver {
  private SkewObserver() {}

  public static void observe(SparkPlan stage, PlannerLimits limits) {
    Plans.nodes(stage)
        .filter(node -> Decisions.markOf(node).equals(Optional.of(Reason.WOULD_HASH_JOIN)))
        .filter(join -> readsSkewedShuffle(join, limits))
        .forEach(join -> Decisions.mark(join, Reason.WOULD_SPLIT));
  }

  private static boolean readsSkewedShuffle(SparkPlan join, PlannerLimits limits) {
    return Plans.nodes(join)
        .filter(ShuffleQueryStageExec.class::isInstance)
        .flatMap(stage -> ShuffleRead.of(stage).stream())
        .anyMatch(read -> new SizeSkew(read.sizes(), limits).isAnySkewed());
  }
}
