package io.evenkeel.core.decision;

/**
 * Why a join, a window or an aggregate runs as it does. The names are stored in event logs, so none
 * may be renamed or given another meaning.
 */
public enum Reason {
  HASH_JOIN("Runs as Evenkeel's hash join. No partition was split."),
  SKEW_SPLIT("Runs as Evenkeel's hash join, with its skewed partitions split."),
  SKEW_SWITCHED_OFF("A partition is skewed, but spark.evenkeel.skewSplit.enabled is false."),
  SKEW_KEPT_FOR_PARENT("A partition is skewed, but an operator above needs each key in one task."),
  SKEW_KEPT_FOR_REPARTITION(
      "A partition is skewed, but the query repartitions by the key and can observe the result."),
  SKEW_INDIVISIBLE(
      "A partition is skewed, but its rows come from one task and cannot safely be shared out."),
  SKEW_KEPT_FOR_LIMIT("A partition is skewed, but a LIMIT above the window may never read it."),
  SKEW_KEPT_FOR_RETRY(
      "A partition is skewed, but a retried task may give other values or another order, on which the pieces would disagree."),
  SKEW_KEPT_FOR_ORDER(
      "A partition is skewed, but an operator above depends on the order of its sorted rows."),
  SKEW_KEPT_FOR_CACHE("A partition is skewed, but a cached plan must keep its partitioning."),
  SKEW_KEPT_FOR_WRITE(
      "A partition is skewed, but each split would write a file into every table partition or bucket."),
  WINDOW("Runs as Evenkeel's window. No partition was cut."),
  WINDOW_CUT("Runs as Evenkeel's window, with its skewed partitions cut by their order."),
  RANGE_JOIN("Runs as Evenkeel's range join, which searches an index of intervals."),
  OR_JOIN("Runs as one of Evenkeel's hash joins for each alternative of its OR."),
  NOT_IN_JOIN("Runs as Evenkeel's shuffled NOT IN, since the subquery is too large to broadcast."),
  BROADCAST_RANGE("Runs on Spark's broadcast, indexed for a key that repeats and an inequality."),
  BROADCAST_CHAINED("Runs on Spark's broadcast, in batches, because the join below it explodes."),
  BROADCAST_TOO_LARGE(
      "Runs shuffled: the side that Spark chose to broadcast is too large in memory."),
  WOULD_SEARCH("Left to Spark in observe mode. It would run without testing all pairs."),
  WOULD_HASH_JOIN("Left to Spark in observe mode. It would run as Evenkeel's hash join."),
  WOULD_SPLIT("Left to Spark in observe mode. It would run as Evenkeel's hash join, and be split."),
  WOULD_WINDOW("Left to Spark in observe mode. It would run as Evenkeel's window."),
  WINDOW_FUNCTION("Left to Spark: the window has a function that Evenkeel does not cover."),
  WINDOW_FRAME("Left to Spark: the window has a frame or an offset that Evenkeel does not cover."),
  UNSORTABLE_TYPE(
      "Left to Spark: it orders values of a type that Evenkeel cannot sort, such as a struct."),
  WINDOW_LIMITED(
      "Left to Spark, which keeps only the first rows of each partition before the shuffle."),
  AGGREGATE_NOT_BY_VALUE(
      "Left to Spark: the aggregate cannot be computed from one column's values in order."),
  FEW_ROWS("Left to Spark: the aggregate's input is small, or its size is unknown."),
  BROADCAST("Left to Spark: one side is broadcast, so nothing is shuffled."),
  BROADCAST_SPREAD("Spark's broadcast join, with its streamed side spread over all slots."),
  ALL_PAIRS("Left to Spark: the condition has no equality or range to narrow the pairs by."),
  FEW_PAIRS("Left to Spark: there are so few pairs that testing them all is quickest."),
  ALREADY_SORTED("Left to Spark: its input is already partitioned and sorted."),

  ORDER_OBSERVED("Left to Spark: an operator above the join depends on a sort below it."),
  INPUT_FILE_OBSERVED(
      "Left to Spark: an expression above the join reads the name of its input's current file."),
  UNDER_LIMIT("Left to Spark, whose join stops as soon as the LIMIT above it is reached."),
  SPLIT_BY_SPARK("Left to Spark, which had already shuffled and split this join."),
  HINTED("Left to Spark: a hint asks for this kind of join."),
  SINGLE_ROW_JOIN("Left to Spark: the join checks that a scalar subquery gives one row."),
  KEY_TYPE(
      "Left to Spark: equal keys may differ in bytes, as with a user-defined type, or floats in a NOT IN."),
  NON_DETERMINISTIC("Left to Spark: the join's keys or condition are not deterministic."),
  OTHER_ENGINE("Left to another extension, such as Comet, which has replaced the join."),
  STREAMING("Left to Spark: Spark runs this streaming query without adaptive execution."),
  AQE_OFF("Left to Spark: adaptive query execution is off, or does not apply to this query."),
  SWITCHED_OFF("Left to Spark: the setting for this kind of operator is false."),
  PLANNING_FAILED("Left to Spark: Evenkeel's planning failed. The driver's log has the cause."),
  KEY_FILTER("The keys of one side dropped rows of the other early."),
  DEDUPLICATED("Equal rows of a side were dropped before the shuffle."),
  AGGREGATED_EARLY("The aggregate above the join was begun before the shuffle."),
  MEASURED_BROADCAST("A side is broadcast because it turned out to be small."),
  PARTITIONS_CHOSEN("The number of partitions follows from the input's size and the slots."),
  ORDER_RESTORED(
      "The rows are sorted as Spark's join gives them, so the stored result compresses as well."),
  HINT_FOLLOWED("The partitions that the SKEW hint names were split."),
  HINT_NOT_ON_KEY("The SKEW hint names a column that is not in the join's key."),
  HINT_NOTHING_TO_SPLIT("The SKEW hint's relation has no rows that this join can split."),
  HINT_UNREADABLE(
      "A SKEW hint is ignored: it names no relation of its query, or its values do not fit its columns."),
  HINT_IMPOSSIBLE("Spark cannot run this join as its hint asks.");

  private final String explanation;

  Reason(String explanation) {
    this.explanation = explanation;
  }

  public String explanation() {
    return explanation;
  }
}
