package io.evenkeel.spark.report;

import io.evenkeel.core.settings.Mode;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Spark 3 has no way to add a section to {@code EXPLAIN}. Our joins print their reason all the
 * same.
 */
final class DecisionExplainer {
  private DecisionExplainer() {}

  static void list(SQLConf conf, Mode mode) {}
}
