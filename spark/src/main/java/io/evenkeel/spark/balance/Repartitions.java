package io.evenkeel.spark.balance;

import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.io.Serializable;
import org.apache.spark.sql.catalyst.plans.physical.HashPartitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ShuffleQueryStageExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.REPARTITION_BY_COL$;
import org.apache.spark.sql.execution.exchange.REPARTITION_BY_NUM$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Remembers where the user asked for a repartition. Spark drops that exchange if the rows are
 * partitioned so already, and leaves no trace of it.
 */
public final class Repartitions {
  /** What was asked of a node's rows. */
  private record Request(boolean byKey, boolean intoDefaultCount) implements Serializable {
    static final Request NONE = new Request(false, false);

    Request and(Request other) {
      return new Request(byKey || other.byKey, intoDefaultCount || other.intoDefaultCount);
    }
  }

  private static final TreeNodeTag<Request> REQUEST = new TreeNodeTag<>("evenkeel_repartition");

  private Repartitions() {}

  public static SparkPlan note(SparkPlan plan) {
    for (SparkPlan node : Plans.nodes(plan).toList()) {
      if (node instanceof ShuffleExchangeExec exchange
          && !requestOf(exchange).equals(Request.NONE)) {
        mark(exchange.child(), requestOf(exchange));
      }
    }
    return plan;
  }

  /** Whether a {@code repartition(key)} follows the node, or did. */
  static boolean follows(SparkPlan node) {
    return markOf(node).byKey();
  }

  /** Likewise for a {@code repartition(n)} whose n is Spark's default. */
  public static boolean asksForDefaultCount(SparkPlan node) {
    return markOf(node).intoDefaultCount();
  }

  /** Whether the user chose the partitions of one of the inputs of the plan's stage. */
  static boolean anyFeeds(SparkPlan plan) {
    return Plans.nodes(plan)
        .anyMatch(node ->
            node instanceof CoalesceExec
                || follows(node)
                || (node instanceof ShuffleQueryStageExec stage
                    && !(stage.shuffle().shuffleOrigin() instanceof ENSURE_REQUIREMENTS$)));
  }

  private static Request requestOf(ShuffleExchangeExec exchange) {
    boolean byNumber = exchange.shuffleOrigin() instanceof REPARTITION_BY_NUM$;
    return new Request(
        exchange.outputPartitioning() instanceof HashPartitioning
            && (byNumber || exchange.shuffleOrigin() instanceof REPARTITION_BY_COL$),
        byNumber
            && exchange.outputPartitioning().numPartitions()
                == exchange.conf().numShufflePartitions());
  }

  private static Request markOf(SparkPlan node) {
    return Scala.optional(node.getTagValue(REQUEST)).orElse(Request.NONE);
  }

  private static void mark(SparkPlan node, Request request) {
    node.setTagValue(REQUEST, markOf(node).and(request));
    // Spark may drop these too.
    if (node instanceof ProjectExec || node instanceof SortExec) {
      mark(node.children().head(), request);
    }
  }
}
