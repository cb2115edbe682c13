package io.evenkeel.cli.measure;

import io.evenkeel.cli.session.Scala;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.executor.TaskMetrics;
import org.apache.spark.scheduler.AccumulableInfo;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.scheduler.TaskInfo;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.ui.SparkListenerSQLAdaptiveExecutionUpdate;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;

/** Keeps a query's task events and its latest plan. */
final class Recorder extends SparkListener {
  private final List<SparkListenerTaskEnd> taskEnds = new ArrayList<>();
  private final Map<Long, SparkPlanInfo> planByExecution = new HashMap<>();

  @Override
  public synchronized void onTaskEnd(SparkListenerTaskEnd event) {
    taskEnds.add(event);
  }

  @Override
  public synchronized void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart start) {
      planByExecution.put(start.executionId(), start.sparkPlanInfo());
    } else if (event instanceof SparkListenerSQLAdaptiveExecutionUpdate update) {
      planByExecution.put(update.executionId(), update.sparkPlanInfo());
    }
  }

  synchronized <T> Measurement<T> measurement(T result, long wallMillis) {
    JoinNodes joins = new JoinNodes();
    planByExecution.values().forEach(joins::collect);

    // Task ids rise with each launch, and are finer than the clock.
    taskEnds.sort(Comparator.comparingLong(event -> event.taskInfo().taskId()));
    List<Task> tasks = new ArrayList<>();
    Map<Integer, List<Task>> tasksByStage = new TreeMap<>();
    for (SparkListenerTaskEnd event : taskEnds) {
      Task task = task(event, joins);
      tasks.add(task);
      tasksByStage.computeIfAbsent(event.stageId(), id -> new ArrayList<>()).add(task);
    }
    List<Stage> stages = new ArrayList<>();
    tasksByStage.forEach((id, ofStage) -> stages.add(Stage.of(id, ofStage)));
    long driverMillis = Math.max(0, wallMillis - busyMillis(tasks));
    return new Measurement<>(result, wallMillis, driverMillis, joins.summary(), stages);
  }

  /** The time during which at least one task ran. */
  static long busyMillis(List<Task> inLaunchOrder) {
    long busy = 0;
    long countedUntil = 0;
    for (Task task : inLaunchOrder) {
      busy += Math.max(0, task.finishMillis() - Math.max(task.launchMillis(), countedUntil));
      countedUntil = Math.max(countedUntil, task.finishMillis());
    }
    return busy;
  }

  private static Task task(SparkListenerTaskEnd event, JoinNodes joins) {
    TaskInfo info = event.taskInfo();
    long joinRows = 0;
    for (AccumulableInfo metric : Scala.list(info.accumulables())) {
      if (joins.countsOutputRows(metric.id()) && metric.update().isDefined()) {
        joinRows += (Long) metric.update().get();
      }
    }
    // A failed attempt may have no metrics.
    TaskMetrics metrics = event.taskMetrics();
    long rowsRead = metrics == null ? 0 : metrics.shuffleReadMetrics().recordsRead();
    long written = metrics == null ? 0 : metrics.shuffleWriteMetrics().bytesWritten();
    return new Task(info.launchTime(), info.finishTime(), rowsRead, joinRows, written);
  }
}
