package io.evenkeel.spark.order;

import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;

/** Stands above the exchange that goes first, until AQE has made a stage of it. */
public final class EvenkeelFirst extends Marker {
  private static final long serialVersionUID = 1;

  private final Turn turn;

  public EvenkeelFirst(Turn turn, SparkPlan exchange) {
    super(turn, exchange);
    this.turn = turn;
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> newChildren) {
    return turn.first(newChildren.get(0));
  }
}
