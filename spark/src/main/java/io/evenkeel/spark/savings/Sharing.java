package io.evenkeel.spark.savings;

import io.evenkeel.spark.interop.Plans;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * Tells which exchanges of a query serve more than one consumer, and so must not be fitted to one.
 */
public final class Sharing {
  private final SparkPlan root;
  private @Nullable Map<SparkPlan, Long> uses;

  public Sharing(SparkPlan root) {
    this.root = root;
  }

  /**
   * An exchange that occurs once in each copy of a repeated consumer is still that consumer's own.
   */
  public boolean isOnlyFor(SparkPlan exchange, SparkPlan consumer) {
    return usesOf(exchange) <= usesOf(consumer);
  }

  private long usesOf(SparkPlan node) {
    if (uses == null) {
      uses =
          Plans.nodes(root)
              .collect(Collectors.groupingBy(SparkPlan::canonicalized, Collectors.counting()));
    }
    return uses.getOrDefault(node.canonicalized(), 1L);
  }
}
