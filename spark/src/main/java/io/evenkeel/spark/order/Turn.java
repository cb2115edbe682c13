package io.evenkeel.spark.order;

import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.SparkNodes;
import java.io.Serializable;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.ExchangeQueryStageExec;
import org.apache.spark.sql.execution.exchange.Exchange;

/** The promise that some nodes wait for one side of a join. */
public final class Turn implements Serializable {
  private static final long serialVersionUID = 1;

  private final transient CompletableFuture<Broadcast<Object>> over = new CompletableFuture<>();

  /** Whether the node is one whose end can be waited for. */
  public static boolean canGoFirst(SparkPlan side) {
    return side instanceof Exchange || side instanceof ExchangeQueryStageExec;
  }

  /** The plan without any waiting. */
  public static SparkPlan removeAll(SparkPlan plan) {
    return Plans.rewriteUp(
        plan,
        node ->
            node instanceof EvenkeelWait || node instanceof EvenkeelFirst
                ? node.children().head()
                : node);
  }

  /** What must take the place of the side that goes first. */
  public SparkPlan first(SparkPlan side) {
    if (side instanceof ExchangeQueryStageExec stage) {
      SparkNodes.whenDone(stage, () -> over.complete(null));
      return stage;
    }
    return new EvenkeelFirst(this, side);
  }

  /** Keeps every exchange above the node from starting before the first side is done. */
  public SparkPlan holding(SparkPlan node) {
    return new EvenkeelWait(node, new EvenkeelGate(this, SparkNodes.nothing()));
  }

  CompletableFuture<Broadcast<Object>> over() {
    return over;
  }
}
