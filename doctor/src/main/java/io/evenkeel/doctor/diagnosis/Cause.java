package io.evenkeel.doctor.diagnosis;

/** Why an operator was slow. The names are the codes in the JSON, so none may change. */
public enum Cause {
  ALREADY_SPLIT("The skewed partitions were split"),
  BELOW_THRESHOLD("Skewed, but under AQE's size threshold"),
  BELOW_FACTOR("Skewed, but too near the median for AQE"),
  JOIN_TYPE("Skewed on a side that AQE cannot split"),
  EXTRA_SHUFFLE("Skewed, but a split would need another shuffle"),
  PLAN_SHAPE("Skewed, in a plan that AQE does not split"),
  AQE_OFF("Skewed, with skew handling off"),
  HIDDEN_BY_STATISTICS("Skewed, but AQE's sizes do not show it"),
  EXPLOSION("A few rows make very many"),
  NESTED_LOOP("Every pair of rows is tested"),
  MISSED_BROADCAST("Shuffled, though one side is small"),
  OVERSIZED_BROADCAST("The broadcast is too large"),
  HINT_IGNORED("A hint had no effect"),
  DUPLICATE_KEYS("An outer join multiplied its rows"),
  LATE_FILTER("Data is shuffled, then dropped"),
  SPILL("Tasks spill to disk"),
  FEW_TASKS("A coalesce leaves the join too few tasks"),
  WINDOW_SKEW("A window waits on one partition"),
  AGGREGATE_SKEW("An aggregate waits on one partition"),
  WRITE_SKEW("A write waits on one partition"),
  SLOW_HOST("Not the join: one host is slow"),
  GARBAGE_COLLECTION("Not the join: garbage collection"),
  UNEVEN_INPUT("Not the join: one input split is far larger"),
  CANNOT_TELL("This log cannot tell");

  private final String headline;

  Cause(String headline) {
    this.headline = headline;
  }

  public String headline() {
    return headline;
  }
}
