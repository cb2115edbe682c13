package io.evenkeel.cli.measure;

import io.evenkeel.cli.session.Scala;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.metric.SQLMetricInfo;

/** The join nodes of a plan, whichever engine they belong to. */
final class JoinNodes {
  private static final Pattern JOIN_NAME = Pattern.compile("(\\w*Join|CartesianProduct)\\b.*");

  /** The metric's name in Spark and Evenkeel, and in Comet. */
  private static final Set<String> OUTPUT_ROWS =
      Set.of("number of output rows", "Number of rows produced");

  /** Keyed by metric, because a plan shows a join again under each reuse of its exchange. */
  private final Map<Long, SparkPlanInfo> byOutputRowsMetric = new HashMap<>();

  void collect(SparkPlanInfo node) {
    if (JOIN_NAME.matcher(node.nodeName()).matches()) {
      for (SQLMetricInfo metric : Scala.list(node.metrics())) {
        if (OUTPUT_ROWS.contains(metric.name())) {
          byOutputRowsMetric.put(metric.accumulatorId(), node);
        }
      }
    }
    Scala.list(node.children()).forEach(this::collect);
  }

  boolean countsOutputRows(long accumulatorId) {
    return byOutputRowsMetric.containsKey(accumulatorId);
  }

  Joins summary() {
    List<String> ours =
        byOutputRowsMetric.values().stream()
            .map(SparkPlanInfo::nodeName)
            .filter(name -> name.startsWith("Evenkeel"))
            .toList();
    int split = (int) ours.stream().filter(name -> name.contains("skew=true")).count();
    return new Joins(byOutputRowsMetric.size(), ours.size(), split);
  }
}
