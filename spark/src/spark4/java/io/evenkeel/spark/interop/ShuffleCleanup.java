package io.evenkeel.spark.interop;

import io.evenkeel.spark.interop.QueryExecutions.Execution;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.sql.execution.DoNotCleanup$;
import org.apache.spark.sql.execution.RemoveShuffleFiles$;
import org.apache.spark.sql.execution.SkipMigration$;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionEnd;

/**
 * Applies a query's shuffle cleanup mode to an internal shuffle. Spark applies it only to the
 * exchanges of the plan.
 */
public final class ShuffleCleanup extends SparkListener {
  private final SparkContext context;
  private final Execution execution;
  private final int shuffleId;

  private ShuffleCleanup(SparkContext context, Execution execution, int shuffleId) {
    this.context = context;
    this.execution = execution;
    this.shuffleId = shuffleId;
  }

  /** Cleans the shuffle up when the current execution ends, if that is set to. */
  public static void registerShuffle(ShuffleDependency<?, ?, ?> dependency) {
    SparkContext context = dependency.rdd().context();
    QueryExecutions.findOwner()
        .filter(execution -> !(execution.query().shuffleCleanupMode() instanceof DoNotCleanup$))
        .ifPresent(execution ->
            context.addSparkListener(
                new ShuffleCleanup(context, execution, dependency.shuffleId())));
  }

  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (!(event instanceof SparkListenerSQLExecutionEnd end
        && end.executionId() == execution.id())) {
      return;
    }
    context.removeSparkListener(this);
    if (execution.query().shuffleCleanupMode() instanceof RemoveShuffleFiles$) {
      context.shuffleDriverComponents().removeShuffle(shuffleId, false);
    } else if (execution.query().shuffleCleanupMode() instanceof SkipMigration$) {
      context.env().blockManager().migratableResolver().addShuffleToSkip(shuffleId);
    }
  }
}
