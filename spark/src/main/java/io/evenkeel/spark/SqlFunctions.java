package io.evenkeel.spark;

import io.evenkeel.spark.hotkeys.HotKeysFunction;
import io.evenkeel.spark.report.DecisionsFunction;
import org.apache.spark.sql.SparkSessionExtensions;

/** The table functions that Evenkeel adds to SQL. */
final class SqlFunctions {
  private SqlFunctions() {}

  static void register(SparkSessionExtensions extensions) {
    HotKeysFunction.register(extensions);
    DecisionsFunction.register(extensions);
  }
}
