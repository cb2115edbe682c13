package io.evenkeel.spark.balance;

import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.ShuffleCleanup;
import io.evenkeel.spark.interop.SparkNodes;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;

/**
 * Deals its child's rows out over more tasks. The exchange is hidden inside, since AQE discards a
 * plan that gains one.
 */
public final class EvenkeelSpread extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final int tasks;

  private final SparkPlan exchange;

  public EvenkeelSpread(int tasks, SparkPlan child) {
    super(tasks, child);
    this.tasks = tasks;

    exchange = SparkNodes.roundRobin(child, tasks);
  }

  @Override
  public Partitioning outputPartitioning() {
    return new UnknownPartitioning(tasks);
  }

  @Override
  protected List<Object> shownArguments() {
    return List.of("tasks=" + tasks);
  }

  @Override
  protected Metrics createMetrics() {
    return new Metrics().addAllOf(exchange);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    RDD<InternalRow> rows = exchange.execute();
    ShuffleCleanup.registerShuffle(((ShuffleExchangeExec) exchange).shuffleDependency());
    return rows;
  }
}
