package io.evenkeel.spark.join;

import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;

/** Rough sizes for rows that have not been through one of our exchanges. */
public final class RowEstimates {
  /** How much smaller than Spark's nominal size of a row it is in a compressed, columnar file. */
  private static final double FILE_COMPRESSION = 3;

  private static final double MIN_FILE_BYTES_PER_ROW = 8;

  /** Spark gives the largest long where it knows no size. */
  private static final double MAX_BELIEVABLE_BYTES = 1e18;

  private RowEstimates() {}

  /** The rows that the plan's leaves feed into its stage, or zero if nothing is known of them. */
  public static double of(SparkPlan plan) {
    return Scala.list(plan.collectLeaves()).stream()
        .filter(leaf -> !(leaf instanceof BroadcastQueryStageExec))
        .mapToDouble(leaf -> ofLeaf(leaf).orElse(0.0))
        .sum();
  }

  /** The rows of a logical plan, or very many if nothing is known of them. */
  public static double of(LogicalPlan plan) {
    double estimate = rows(plan);
    double most =
        Scala.optional(plan.maxRows())
            .map(rows -> ((Number) rows).doubleValue())
            .orElse(MAX_BELIEVABLE_BYTES);
    // Spark's size for a projection or a filter says little of its rows, so the source's counts
    // too.
    double ofSources =
        Scala.list(plan.collectLeaves()).stream().mapToDouble(RowEstimates::rows).sum();
    return estimate == 0 && plan.stats().rowCount().isEmpty()
        ? most
        : Math.min(most, Math.max(estimate, ofSources));
  }

  /** The rows of a scan or a stage, unless nothing is known of them. */
  public static Optional<Double> ofLeaf(SparkPlan leaf) {
    if (leaf instanceof QueryStageExec stage) {
      return Scala.optional(stage.computeStats())
          .flatMap(statistics -> Scala.optional(statistics.rowCount()))
          .map(Number::doubleValue);
    }
    // Spark drops a scan's link when it lines up the partitions of two tables.
    if (leaf.logicalLink().isEmpty()
        && leaf instanceof BatchScanExec batch
        && batch.scan() instanceof SupportsReportStatistics source) {
      return source.estimateStatistics().numRows().stream().asDoubleStream().boxed().findFirst();
    }
    return Plans.logicalLink(leaf)
        .map(RowEstimates::source)
        .filter(source -> source.stats().sizeInBytes().doubleValue() <= MAX_BELIEVABLE_BYTES)
        .map(RowEstimates::rows);
  }

  /** The nominal size of a row in memory. */
  public static double bytesPerRow(QueryPlan<?> plan) {
    return Long.BYTES + plan.schema().defaultSize();
  }

  /**
   * A scan is linked to the filters and projections above its relation, whose sizes are guesses.
   */
  private static LogicalPlan source(LogicalPlan plan) {
    return Scala.list(plan.collectLeaves()).get(0);
  }

  private static double rows(LogicalPlan plan) {
    Statistics statistics = plan.stats();
    double fileBytesPerRow =
        Math.max(MIN_FILE_BYTES_PER_ROW, plan.schema().defaultSize() / FILE_COMPRESSION);
    double bytes = statistics.sizeInBytes().doubleValue();
    return Scala.optional(statistics.rowCount())
        .map(Number::doubleValue)
        .orElse(bytes > MAX_BELIEVABLE_BYTES ? 0 : bytes / fileBytesPerRow);
  }
}
