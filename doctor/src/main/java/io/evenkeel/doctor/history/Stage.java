package io.evenkeel.doctor.history;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** A stage with all its attempts. It keeps one task for each partition, a successful one if any. */
public final class Stage {
  /** Spark before 3.3 logs only a task's index, which each attempt of a stage counts anew. */
  public static final int UNKNOWN_PARTITION = -1;

  private final int id;
  private final int taskCount;
  private final Set<String> scopes;
  private final Map<Long, Task> running = new HashMap<>();
  private final Map<Integer, Task> ended = new HashMap<>();
  private final Map<Long, Long> metricSums = new HashMap<>();
  private int slots = 1;
  private int unplacedTasks;

  Stage(int id, int taskCount, Set<String> scopes) {
    this.id = id;
    this.taskCount = taskCount;
    this.scopes = scopes;
  }

  public int id() {
    return id;
  }

  /** How many tasks it was submitted with. */
  public int taskCount() {
    return taskCount;
  }

  /** The most tasks that could run at once while it ran. */
  public int slots() {
    return slots;
  }

  public boolean hasScope(String scope) {
    return scopes.contains(scope);
  }

  /** Over the successful tasks, by metric id. */
  public Map<Long, Long> metricSums() {
    return metricSums;
  }

  /** Whether every partition is counted exactly once in {@link #metricSums}. */
  public boolean isComplete() {
    return ended.size() == taskCount && ended.values().stream().allMatch(Task::succeeded);
  }

  /** The tasks in order of their partition, with those that have not ended put in that state. */
  List<Task> tasks(long time, Task.State ofUnended) {
    Map<Integer, Task> tasks = running.isEmpty() ? ended : new HashMap<>(ended);
    running
        .values()
        .forEach(task -> tasks.merge(task.partition(), task.asOf(time, ofUnended), Stage::keep));
    return tasks.values().stream().sorted(Comparator.comparingInt(Task::partition)).toList();
  }

  void start(long taskId, Task task, int clusterSlots) {
    running.put(taskId, task);
    slots = Math.max(slots, clusterSlots > 0 ? clusterSlots : running.size());
  }

  void end(long taskId, Task task, long[] allUpdates, int clusterSlots) {
    running.remove(taskId);
    slots = Math.max(slots, clusterSlots);
    int partition = task.partition() == UNKNOWN_PARTITION ? --unplacedTasks : task.partition();
    Task earlier = ended.get(partition);
    if (task.succeeded() && (earlier == null || !earlier.succeeded())) {
      for (int i = 0; i < allUpdates.length; i += 2) {
        metricSums.merge(allUpdates[i], allUpdates[i + 1], Long::sum);
      }
    }
    ended.merge(partition, task, Stage::keep);
  }

  private static Task keep(Task earlier, Task later) {
    boolean isBetter = later.succeeded() || later.millis() > earlier.millis();
    return isBetter && !earlier.succeeded() ? later : earlier;
  }
}
