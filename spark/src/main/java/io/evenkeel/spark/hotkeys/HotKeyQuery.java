package io.evenkeel.spark.hotkeys;

import io.evenkeel.spark.interop.LogicalPlans;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/**
 * Plans the exact list of an input's hot keys: the key's columns, {@code rows} and {@code share},
 * hottest first.
 *
 * <p>The total is a second grouping set of the same aggregate, so the input is read once. At most
 * {@code 1 / minShare} keys can qualify and no count exceeds the total, so all that matters is
 * among that many largest counts. Only those meet in one task, however many keys there are.
 */
public final class HotKeyQuery {
  public static final double DEFAULT_MIN_SHARE = 0.01;

  /** Bounds the list at 10,000 keys. */
  private static final double LOWEST_MIN_SHARE = 0.0001;

  private HotKeyQuery() {}

  /**
   * Builds the query, without running anything.
   *
   * @param input need not be resolved
   * @param columns whole names, in which dots and backticks mean nothing special
   */
  public static LogicalPlan plan(LogicalPlan input, List<String> columns, double minShare) {
    checkMinShare(minShare);
    if (columns.isEmpty()) {
      throw new IllegalArgumentException("Name at least one key column");
    }
    List<String> keys = IntStream.range(0, columns.size()).mapToObj(i -> "key_" + i).toList();
    // One more for the total, and one in case the division rounds down.
    int candidates = (int) (1 / minShare) + 2;
    // Takes generated names and numbers only. What the user named is attached as plan nodes.
    String text =
        """
        SELECT *, key_rows / all_rows AS key_share
        FROM (
          SELECT inline(candidates), all_rows
          FROM (
            SELECT collect_list(struct(%1$s, key_rows)) FILTER (WHERE is_key) AS candidates,
                   max(key_rows) AS all_rows
            FROM (
              SELECT %1$s, count(*) AS key_rows, grouping_id() = 0 AS is_key
              FROM placeholder
              GROUP BY GROUPING SETS ((%1$s), ())
              ORDER BY key_rows DESC
              LIMIT %2$s)))
        WHERE key_rows / all_rows >= %3$sD
        ORDER BY key_rows DESC, %1$s
        """
            .formatted(String.join(", ", keys), candidates, minShare);
    LogicalPlan query = CatalystSqlParser$.MODULE$.parsePlan(text);
    return select(
        replacePlaceholder(query, select(input, columns, keys)),
        append(keys, "key_rows", "key_share"),
        append(columns, "rows", "share"));
  }

  public static void checkMinShare(double minShare) {
    if (!(minShare >= LOWEST_MIN_SHARE && minShare <= 1)) {
      throw new IllegalArgumentException(
          "The minimum share must be from 0.0001 to 1, but is " + minShare);
    }
  }

  private static LogicalPlan replacePlaceholder(LogicalPlan query, LogicalPlan input) {
    return query instanceof UnresolvedRelation
        ? input
        : LogicalPlans.mapChildren(query, child -> replacePlaceholder(child, input));
  }

  private static LogicalPlan select(LogicalPlan input, List<String> names, List<String> newNames) {
    return LogicalPlans.project(
        IntStream.range(0, names.size())
            .mapToObj(
                i -> LogicalPlans.alias(UnresolvedAttribute.quoted(names.get(i)), newNames.get(i)))
            .toList(),
        input);
  }

  private static List<String> append(List<String> names, String... more) {
    return Stream.concat(names.stream(), Stream.of(more)).toList();
  }
}
