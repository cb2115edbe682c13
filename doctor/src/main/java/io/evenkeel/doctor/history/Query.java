package io.evenkeel.doctor.history;

import io.evenkeel.doctor.plan.PlanNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One SQL execution. */
public final class Query {
  public enum State {
    RUNNING,
    SUCCEEDED,
    FAILED
  }

  /**
   * What the event that starts a query holds.
   *
   * @param hintedJoins the joins with a broadcast hint, where the log prints the logical plan
   */
  public record Start(
      long time,
      String description,
      PlanNode plan,
      List<String> hintedJoins,
      Map<String, String> changedSettings) {}

  private final long id;
  private final Start start;
  private final SparkSettings settings;
  private final List<LoggedDecision> decisions;
  private final List<Stage> stages = new ArrayList<>();
  private final Map<Long, List<Long>> driverValues = new HashMap<>();
  private PlanNode plan;
  private State state = State.RUNNING;
  private String error = "";
  private long latestTime;

  Query(long id, Start start, SparkSettings settings, List<LoggedDecision> decisions) {
    this.id = id;
    this.start = start;
    this.settings = settings.with(start.changedSettings());
    this.decisions = decisions;
    plan = start.plan();
    latestTime = start.time();
  }

  public long id() {
    return id;
  }

  /** The SQL text, a description that the job set, or the line of code that ran it. */
  public String description() {
    return start.description();
  }

  public List<String> hintedJoins() {
    return start.hintedJoins();
  }

  public SparkSettings settings() {
    return settings;
  }

  /** The latest that AQE has reported. */
  public PlanNode plan() {
    return plan;
  }

  public State state() {
    return state;
  }

  /** Empty also for a failure before Spark 3.4, which did not log it. */
  public String error() {
    return error;
  }

  public long millis() {
    return latestTime - start.time();
  }

  public List<Stage> stages() {
    return stages;
  }

  /** In order of their partition. A task that the query's end has left behind counts as killed. */
  public List<Task> tasks(Stage stage) {
    return stage.tasks(latestTime, state == State.RUNNING ? Task.State.RUNNING : Task.State.KILLED);
  }

  public List<LoggedDecision> decisions() {
    return decisions;
  }

  /** What the driver last reported for a metric. For partition sizes that is one for each task. */
  public List<Long> driverValues(long metricId) {
    return driverValues.getOrDefault(metricId, List.of());
  }

  public void replan(PlanNode newPlan) {
    plan = newPlan;
  }

  public void setDriverValues(Map<Long, List<Long>> values) {
    driverValues.putAll(values);
  }

  void advanceTo(long time) {
    latestTime = Math.max(latestTime, time);
  }

  void end(long time, String newError) {
    advanceTo(time);
    error = newError;
    state = newError.isEmpty() ? State.SUCCEEDED : State.FAILED;
  }
}
