package io.evenkeel.doctor.log;

import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.Stage;
import io.evenkeel.doctor.history.Task;
import io.evenkeel.doctor.plan.Metric;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;

/** Reads the events of stages and tasks, which are most of a log. */
final class TaskEvents {
  private static final long[] NO_UPDATES = {};
  private static final String SCOPE_NAME = "\"name\":\"";

  private final Application application;
  private final Map<Task.Executor, Task.Executor> executors = new HashMap<>();
  private final Map<Task.Executor, Long> firstFinishTimes = new HashMap<>();

  TaskEvents(Application application) {
    this.application = application;
  }

  void stageSubmitted(Json json) throws IOException {
    String queryId = "";
    int stageId = 0;
    int tasks = 0;
    Set<String> scopes = new HashSet<>();
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      if (field.equals("Properties")) {
        queryId = json.textOf("spark.sql.execution.id");
      } else if (field.equals("Stage Info")) {
        for (String info = json.firstField(); info != null; info = json.nextField()) {
          switch (info) {
            case "Stage ID" -> stageId = json.smallCount();
            case "Number of Tasks" -> tasks = json.smallCount();
            case "RDD Info" -> scopes.addAll(json.list(() -> scopeName(json.textOf("Scope"))));
            default -> {}
          }
        }
      }
    }
    application.submitStage(
        queryId.matches("\\d{1,18}") ? Long.parseLong(queryId) : -1, stageId, tasks, scopes);
  }

  /** A task's start, or its end, which is the same event with a reason and metrics. */
  void task(Json json) throws IOException {
    Attempt attempt = new Attempt();
    int stageId = 0;
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case "Stage ID" -> stageId = json.smallCount();
        case "Stage Attempt ID" -> attempt.inRetriedStage = json.count() > 0;
        case "Task End Reason" -> attempt.state = state(json.textOf("Reason"));
        case "Task Info" -> attempt.readInfo(json);
        case "Task Metrics" -> attempt.readUsage(json);
        default -> {}
      }
    }
    Task task = attempt.toTask();
    if (task.state() == Task.State.RUNNING) {
      application.startTask(stageId, attempt.taskId, task);
    } else {
      firstFinishTimes.putIfAbsent(task.executor(), attempt.finishTime);
      application.endTask(stageId, attempt.taskId, task, attempt.allUpdates.build().toArray());
    }
  }

  private static Task.State state(String reason) {
    return switch (reason) {
      case "Success" -> Task.State.SUCCEEDED;
      case "TaskKilled" -> Task.State.KILLED;
      default -> Task.State.FAILED;
    };
  }

  /** A scope is JSON inside a string, and its own name comes before its parent's. */
  private static String scopeName(String scope) {
    int start = scope.indexOf(SCOPE_NAME);
    int end = scope.indexOf('"', start + SCOPE_NAME.length());
    return start < 0 || end < 0 ? "" : scope.substring(start + SCOPE_NAME.length(), end);
  }

  /** The fields of one event, as they are read. */
  private final class Attempt {
    final LongStream.Builder allUpdates = LongStream.builder();
    final LongStream.Builder keptUpdates = LongStream.builder();
    Task.State state = Task.State.RUNNING;
    boolean inRetriedStage;
    long taskId;
    int index;
    long partition = Stage.UNKNOWN_PARTITION;
    String executorId = "";
    String host = "";
    long launchTime;
    long finishTime;
    Task.Usage usage = Task.Usage.UNKNOWN;

    void readInfo(Json json) throws IOException {
      for (String field = json.firstField(); field != null; field = json.nextField()) {
        switch (field) {
          case "Task ID" -> taskId = json.count();
          case "Index" -> index = json.smallCount();
          case "Partition ID" -> partition = json.number();
          case "Executor ID" -> executorId = json.text();
          case "Host" -> host = json.text();
          case "Launch Time" -> launchTime = json.count();
          case "Finish Time" -> finishTime = json.count();
          case "Accumulables" -> {
            for (boolean more = json.firstElement(); more; more = json.nextElement()) {
              readUpdate(json);
            }
          }
          default -> {}
        }
      }
    }

    void readUsage(Json json) throws IOException {
      long gcMillis = 0;
      long fetchWaitMillis = 0;
      long bytes = 0;
      long rows = 0;
      long memorySpill = 0;
      long diskSpill = 0;
      long peakMemory = 0;
      for (String field = json.firstField(); field != null; field = json.nextField()) {
        switch (field) {
          case "JVM GC Time" -> gcMillis = json.count();
          case "Memory Bytes Spilled" -> memorySpill = json.count();
          case "Disk Bytes Spilled" -> diskSpill = json.count();
          case "Peak Execution Memory" -> peakMemory = json.count();
          case "Shuffle Read Metrics", "Input Metrics" -> {
            for (String read = json.firstField(); read != null; read = json.nextField()) {
              switch (read) {
                case "Fetch Wait Time" -> fetchWaitMillis = json.count();
                case "Remote Bytes Read", "Local Bytes Read", "Bytes Read" -> bytes += json.count();
                case "Total Records Read", "Records Read" -> rows += json.count();
                default -> {}
              }
            }
          }
          default -> {}
        }
      }
      usage =
          new Task.Usage(
              gcMillis, fetchWaitMillis, bytes, rows, memorySpill, diskSpill, peakMemory);
    }

    Task toTask() {
      int fallback = inRetriedStage ? Stage.UNKNOWN_PARTITION : index;
      Task.Executor executor =
          executors.computeIfAbsent(new Task.Executor(executorId, host), first -> first);
      return new Task(
          partition >= 0 ? (int) partition : fallback,
          state,
          executor,
          launchTime < firstFinishTimes.getOrDefault(executor, Long.MAX_VALUE),
          launchTime,
          Math.max(0, finishTime - launchTime),
          usage,
          // What an attempt reports when it fails is only a part of its partition.
          state == Task.State.SUCCEEDED ? keptUpdates.build().toArray() : NO_UPDATES);
    }

    private void readUpdate(Json json) throws IOException {
      long id = 0;
      long update = 0;
      Optional<Metric> metric = Optional.empty();
      for (String field = json.firstField(); field != null; field = json.nextField()) {
        switch (field) {
          case "ID" -> id = json.count();
          case "Name" -> metric = Metric.labelled(json.text());
          case "Update" -> update = json.count();
          default -> {}
        }
      }
      if (metric.isPresent() && update > 0) {
        allUpdates.add(id).add(update);
        if (metric.get().isKeptByTask()) {
          keptUpdates.add(id).add(update);
        }
      }
    }
  }
}
