package io.evenkeel.doctor.history;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One Spark application, built up event by event. It hands each query on when it ends and forgets
 * it, so memory follows the queries that run at once and not the length of the log.
 *
 * <p>The listener bus can drop events, so one that refers to something unknown is ignored.
 */
public final class Application {
  private final Consumer<Query> onQueryEnd;
  private final Map<Long, Query> running = new LinkedHashMap<>();
  private final Map<Integer, Stage> stages = new HashMap<>();
  private final Map<Long, List<LoggedDecision>> earlyDecisions = new HashMap<>();
  private final Map<String, Integer> coresByExecutor = new HashMap<>();
  private Map<String, String> properties = Map.of();
  private int cpusPerTask = 1;
  private long cores;
  private String id = "";
  private String name = "";
  private String sparkVersion = "";
  private long latestTime;
  private boolean ended;
  private int stagesOutsideSql;

  public Application(Consumer<Query> onQueryEnd) {
    this.onQueryEnd = onQueryEnd;
  }

  public String id() {
    return id;
  }

  public String name() {
    return name;
  }

  public String sparkVersion() {
    return sparkVersion;
  }

  public boolean hasEnded() {
    return ended;
  }

  /** Stages of RDD code, or of a query whose start is missing. Neither has a plan. */
  public int stagesOutsideSql() {
    return stagesOutsideSql;
  }

  /** The queries that have not ended, as of the latest time known. */
  public List<Query> runningQueries() {
    running.values().forEach(query -> query.advanceTo(latestTime));
    return List.copyOf(running.values());
  }

  public Optional<Query> query(long queryId) {
    return Optional.ofNullable(running.get(queryId));
  }

  public void advanceTo(long time) {
    latestTime = Math.max(latestTime, time);
  }

  public void setSparkVersion(String version) {
    sparkVersion = version;
  }

  public void start(String newId, String newName) {
    id = newId;
    name = newName;
  }

  public void end(long time) {
    advanceTo(time);
    ended = true;
  }

  public void setProperties(Map<String, String> newProperties) {
    properties = newProperties;
    cpusPerTask = settings().cpusPerTask();
  }

  /** An executor that is gone has none. */
  public void setCores(String executorId, int count) {
    Integer earlier =
        count > 0 ? coresByExecutor.put(executorId, count) : coresByExecutor.remove(executorId);
    cores += (long) count - (earlier == null ? 0 : earlier);
  }

  public void startQuery(long queryId, Query.Start start) {
    advanceTo(start.time());
    List<LoggedDecision> early = earlyDecisions.remove(queryId);
    running.put(
        queryId, new Query(queryId, start, settings(), early == null ? new ArrayList<>() : early));
  }

  public void endQuery(long queryId, long time, String error) {
    advanceTo(time);
    Query query = running.remove(queryId);
    if (query != null) {
      query.end(time, error);
      query.stages().forEach(stage -> stages.remove(stage.id()));
      onQueryEnd.accept(query);
    }
  }

  /** A plan without AQE is final, and so reported, before its query starts. */
  public void addDecision(long queryId, LoggedDecision decision) {
    if (queryId >= 0) {
      query(queryId)
          .map(Query::decisions)
          .orElseGet(() -> earlyDecisions.computeIfAbsent(queryId, unused -> new ArrayList<>()))
          .add(decision);
    }
  }

  public void submitStage(long queryId, int stageId, int taskCount, Set<String> scopes) {
    Query query = running.get(queryId);
    if (query == null) {
      stagesOutsideSql++;
    } else if (!stages.containsKey(stageId)) {
      Stage stage = new Stage(stageId, taskCount, scopes);
      stages.put(stageId, stage);
      query.stages().add(stage);
    }
  }

  public void startTask(int stageId, long taskId, Task task) {
    advanceTo(task.launchTime());
    Stage stage = stages.get(stageId);
    if (stage != null) {
      stage.start(taskId, task, slots());
    }
  }

  /**
   * @param allUpdates as the task's own, with those of which only the sum is kept
   */
  public void endTask(int stageId, long taskId, Task task, long[] allUpdates) {
    advanceTo(task.launchTime() + task.millis());
    Stage stage = stages.get(stageId);
    if (stage != null) {
      stage.end(taskId, task, allUpdates, slots());
    }
  }

  private int slots() {
    return (int) Math.min(Integer.MAX_VALUE, cores / cpusPerTask);
  }

  private SparkSettings settings() {
    return new SparkSettings(sparkVersion, properties);
  }
}
