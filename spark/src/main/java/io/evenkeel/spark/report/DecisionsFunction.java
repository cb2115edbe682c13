package io.evenkeel.spark.report;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.TableFunctions;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.StructType;

/**
 * The SQL table function {@code evenkeel_decisions}: the latest decisions, newest first. A session
 * sees only its own, as the users of one server must.
 */
public final class DecisionsFunction {
  private static final String NAME = "evenkeel_decisions";
  private static final int MAX_DECISIONS = 1000;
  private static final String COLUMNS =
      """
      execution_id BIGINT, mode STRING, operator STRING, join_type STRING, keys STRING,
      reason STRING, explanation STRING, hint_reason STRING, savings ARRAY<STRING>,
      skewed_partitions INT, splits INT, copied_rows BIGINT,
      hot_keys ARRAY<STRUCT<is_null: BOOLEAN, key_values: ARRAY<STRING>, share: DOUBLE,
        left_rows: BIGINT, right_rows: BIGINT, output_rows: BIGINT>>
      """;

  private static final Map<SparkSession, Deque<JoinDecisionEvent>> LATEST = new WeakHashMap<>();

  private DecisionsFunction() {}

  public static void register(SparkSessionExtensions extensions) {
    String usage = NAME + "() - Lists what Evenkeel decided for this session's latest joins.";
    TableFunctions.inject(extensions, NAME, usage, DecisionsFunction::plan);
  }

  static synchronized void remember(SparkSession session, JoinDecisionEvent event) {
    Deque<JoinDecisionEvent> latest = LATEST.computeIfAbsent(session, any -> new ArrayDeque<>());
    latest.addFirst(event);
    if (latest.size() > MAX_DECISIONS) {
      latest.removeLast();
    }
  }

  private static synchronized List<JoinDecisionEvent> latest(SparkSession session) {
    return List.copyOf(LATEST.getOrDefault(session, new ArrayDeque<>()));
  }

  private static LogicalPlan plan(List<Expression> arguments) {
    if (!arguments.isEmpty()) {
      throw new IllegalArgumentException(NAME + " takes no arguments. Use WHERE or LIMIT.");
    }
    SparkSession session = SparkSession.active();
    List<Row> rows = latest(session).stream().map(DecisionsFunction::row).toList();
    return LogicalPlans.of(session.createDataFrame(rows, StructType.fromDDL(COLUMNS)));
  }

  private static Row row(JoinDecisionEvent event) {
    return RowFactory.create(
        event.executionId(),
        event.mode(),
        event.operator(),
        event.joinType(),
        event.keys(),
        event.reason(),
        Reason.valueOf(event.reason()).explanation(),
        event.hintReason().isEmpty() ? null : event.hintReason(),
        event.savings(),
        event.skewedPartitions(),
        event.splits(),
        event.copiedRows(),
        event.hotKeys().stream().map(DecisionsFunction::row).toList());
  }

  private static Row row(HotKey key) {
    return RowFactory.create(
        key.isNull(), key.values(), key.share(), key.leftRows(), key.rightRows(), key.outputRows());
  }
}
