package io.evenkeel.spark.search;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.spark.join.JoinTactics;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * How an {@link EvenkeelSearchJoin} is to run.
 *
 * @param smallSide the side that Spark would have broadcast for being small, or by a hint
 * @param streamedSide the side whose columns Spark would have computed only for matching rows
 * @param partitions of each shuffle by key
 */
public record SearchTactics(
    Method method,
    @Nullable Side smallSide,
    @Nullable Side streamedSide,
    int partitions,
    PlannerLimits limits,
    JoinTactics join)
    implements Serializable {}
