package io.evenkeel.api;

import io.evenkeel.spark.hotkeys.HotKeyQuery;
import io.evenkeel.spark.interop.LogicalPlans;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * Lists the keys that hold a large share of a Dataset's rows, as {@code evenkeel_hot_keys} does in
 * SQL.
 *
 * <p>The result has the key's columns, then {@code rows} and {@code share}, hottest first. It is
 * lazy, exact, and reads the input once. NULL counts as a key. Column names are taken whole: dots
 * and backticks mean nothing special.
 */
public final class HotKeys {
  private HotKeys() {}

  /** The keys with at least 1% of the rows. */
  public static Dataset<Row> of(Dataset<?> input, String... keyColumns) {
    return of(input, HotKeyQuery.DEFAULT_MIN_SHARE, keyColumns);
  }

  /**
   * The keys with at least the given share of the rows.
   *
   * @param minShare from 0.0001 to 1
   */
  public static Dataset<Row> of(Dataset<?> input, double minShare, String... keyColumns) {
    return LogicalPlans.toDataset(
        input.sparkSession(),
        HotKeyQuery.plan(LogicalPlans.of(input), List.of(keyColumns), minShare));
  }
}
