package io.evenkeel.spark.output;

import io.evenkeel.spark.interop.QueryExecutions;
import io.evenkeel.spark.interop.QueryExecutions.Execution;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.SaveIntoDataSourceCommand;
import org.apache.spark.sql.execution.datasources.jdbc.JdbcRelationProvider;
import org.apache.spark.sql.execution.datasources.noop.NoopTable$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Tells whether the rows of the query being planned go to files or to a cache. The plan does not
 * show that: AQE runs below a V2 write, and Delta and the cache plan their input as a plain query.
 */
public final class StoredOutput {
  private static final TreeNodeTag<Boolean> ROOT = new TreeNodeTag<>("evenkeel_root");

  private StoredOutput() {}

  public static boolean isStored(SparkPlan plan) {
    return isCached(plan.conf()) || isWritten();
  }

  /** Marks the top of a whole plan, since a rule for one stage is not told which stage is final. */
  public static SparkPlan markRoot(SparkPlan plan) {
    if (isStored(plan)) {
      plan.setTagValue(ROOT, true);
    }
    return plan;
  }

  /** Whether the tasks of the stage write files. */
  public static boolean isWriteStage(SparkPlan stage) {
    return stage.getTagValue(ROOT).isDefined() && !isCached(stage.conf());
  }

  /** Whether the stage fills a cache, and Spark keeps its partitions as they were planned. */
  public static boolean isFixedCacheStage(SparkPlan stage) {
    return stage.getTagValue(ROOT).isDefined()
        && isCached(stage.conf())
        && !optimizesFinalStage(stage.conf());
  }

  /** The innermost running command, if it may write files. */
  static Optional<LogicalPlan> findWriteCommand() {
    return Stream.concat(
            QueryExecutions.findCurrent().stream(), QueryExecutions.findRoot().stream())
        .map(execution -> execution.query().logical())
        .filter(Command.class::isInstance)
        .findFirst()
        .filter(StoredOutput::mayWriteFiles);
  }

  private static boolean isWritten() {
    return findWriteCommand().isPresent() || isInsideMicroBatch();
  }

  /**
   * A sink or {@code foreachBatch} may run a command that is neither the root nor the current one.
   */
  private static boolean isInsideMicroBatch() {
    Optional<Execution> root = QueryExecutions.findRoot();
    return root.filter(execution -> execution.query().logical().isStreaming()).isPresent()
        && !root.equals(QueryExecutions.findCurrent());
  }

  private static boolean mayWriteFiles(LogicalPlan command) {
    if (command instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation) {
      return !(relation.table() instanceof NoopTable$);
    }
    return !(command instanceof SaveIntoDataSourceCommand save
        && save.dataSource() instanceof JdbcRelationProvider);
  }

  /** Spark plans a cache in a copy of the session, with these settings switched off. */
  private static boolean isCached(SQLConf conf) {
    return !conf.autoBucketedScanEnabled()
        && (!optimizesFinalStage(conf)
            || (boolean) conf.getConf(SQLConf.CAN_CHANGE_CACHED_PLAN_OUTPUT_PARTITIONING()));
  }

  private static boolean optimizesFinalStage(SQLConf conf) {
    return (boolean)
        conf.getConf(SQLConf.ADAPTIVE_EXECUTION_APPLY_FINAL_STAGE_SHUFFLE_OPTIMIZATIONS());
  }
}
