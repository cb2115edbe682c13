package io.evenkeel.spark.interop;

import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.sql.execution.metric.SQLShuffleWriteMetricsReporter;

/** The SQL metrics of one plan node. */
public final class Metrics implements Serializable {
  private static final long serialVersionUID = 1;

  private final HashMap<String, SQLMetric> byKey = new HashMap<>();

  public Metrics addCount(SparkContext context, String key, String label) {
    byKey.put(key, SQLMetrics.createMetric(context, label));
    return this;
  }

  public Metrics addSize(SparkContext context, String key, String label) {
    byKey.put(key, SQLMetrics.createSizeMetric(context, label, -1));
    return this;
  }

  /** Adds the metrics that Spark's own exchange has for writing and reading. */
  public Metrics addShuffle(SparkContext context) {
    byKey.putAll(Scala.map(SQLShuffleWriteMetricsReporter.createShuffleWriteMetrics(context)));
    byKey.putAll(Scala.map(SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context)));
    return this;
  }

  /** Adds the metrics of a node that runs hidden inside this one. */
  public Metrics addAllOf(SparkPlan hidden) {
    byKey.putAll(Scala.map(hidden.metrics()));
    return this;
  }

  /** Takes over what has been counted under the same keys elsewhere. */
  public void moveValuesFrom(Metrics other) {
    other.byKey.forEach((key, counted) -> {
      if (byKey.containsKey(key) && !counted.isZero()) {
        get(key).add(counted.value());
        counted.reset();
      }
    });
  }

  public SQLMetric get(String key) {
    SQLMetric metric = byKey.get(key);
    if (metric == null) {
      throw new IllegalArgumentException("No metric " + key + " among " + byKey.keySet());
    }
    return metric;
  }

  public SQLMetric rowsWritten() {
    return get(SQLShuffleWriteMetricsReporter.SHUFFLE_RECORDS_WRITTEN());
  }

  /** Tells the UI and the event log of metrics that the driver has set. */
  public void post(SparkContext context, String... keys) {
    List<SQLMetric> changed = Arrays.stream(keys).map(this::get).toList();
    SQLMetrics.postDriverMetricUpdates(
        context, context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY()), Scala.seq(changed));
  }

  scala.collection.immutable.Map<String, SQLMetric> toScala() {
    return Scala.immutableMap(byKey);
  }
}
