package io.evenkeel.spark.interop;

import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.spark.SparkContext$;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.QueryPlanningTracker;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.adaptive.AdaptiveExecutionContext;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;

/** Finds the SQL execution on whose behalf the calling thread works. */
public final class QueryExecutions {
  private QueryExecutions() {}

  /** A running SQL execution. */
  public record Execution(long id, QueryExecution query) {}

  /** The innermost execution. There is none for {@code queryExecution.toRdd}, for example. */
  public static Optional<Execution> findCurrent() {
    return findByProperty(SQLExecution.EXECUTION_ID_KEY());
  }

  /** The outermost execution, such as a command that runs queries of its own. */
  public static Optional<Execution> findRoot() {
    return findByProperty(SQLExecution.EXECUTION_ROOT_ID_KEY());
  }

  /**
   * The current execution, unless the thread is building a cached plan. That has a session of its
   * own, and outlives the query that first reads it.
   */
  static Optional<Execution> findOwner() {
    return findCurrent()
        .filter(execution -> execution.query().sparkSession().equals(SparkSession.active()));
  }

  /** Returns a test of whether the result of the calling thread's work can no longer be used. */
  static BooleanSupplier createAbortCheck() {
    Optional<Execution> owner = findOwner();
    Optional<AdaptiveExecutionContext> adaptive =
        findCurrent().flatMap(execution -> findAdaptiveContext(execution.query()));
    return () ->
        owner
                .filter(execution -> SQLExecution.getQueryExecution(execution.id()) == null)
                .isPresent()
            || adaptive.stream()
                .flatMap(context -> Scala.map(context.stageCache()).values().stream())
                .anyMatch(Line::hasFailed);
  }

  private static Optional<Execution> findByProperty(String key) {
    return Scala.optional(SparkContext$.MODULE$.getActive())
        .map(context -> context.getLocalProperty(key))
        .map(Long::valueOf)
        .flatMap(id ->
            Optional.ofNullable(SQLExecution.getQueryExecution(id))
                .map(query -> new Execution(id, query)));
  }

  private static Optional<AdaptiveExecutionContext> findAdaptiveContext(QueryExecution query) {
    // A job may run for an optimizer rule, and asking for the plan would then plan recursively.
    if (!query.tracker().phases().contains(QueryPlanningTracker.PLANNING())) {
      return Optional.empty();
    }
    // Subqueries share their query's context, and listing them can wait for a running stage's lock.
    return Plans.walkDistinct(query.executedPlan(), Plans::listPlanInputs)
        .filter(AdaptiveSparkPlanExec.class::isInstance)
        .map(plan -> ((AdaptiveSparkPlanExec) plan).context())
        .filter(context -> context.session().equals(SparkSession.active()))
        .findFirst();
  }
}
