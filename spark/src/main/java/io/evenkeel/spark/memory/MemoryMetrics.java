package io.evenkeel.spark.memory;

import io.evenkeel.engine.memory.Workspace;
import java.io.Serializable;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.TaskCompletionListener;

/** Where an operator's tasks report the memory that they held and spilled. */
public record MemoryMetrics(SQLMetric spillSize, SQLMetric peakMemory) implements Serializable {
  public void report(TaskContext task, long spilledBytes, long peakBytes) {
    spillSize.add(spilledBytes);
    peakMemory.add(peakBytes);
    task.taskMetrics().incMemoryBytesSpilled(spilledBytes);
    task.taskMetrics().incPeakExecutionMemory(peakBytes);
  }

  /** A workspace that is closed and reported when the task ends. */
  public Workspace open(TaskContext task, long maxBytes) {
    Workspace workspace =
        new Workspace(
            TaskReservation.of(task),
            LocalScratchFile.spaceOf(task),
            maxBytes,
            task::killTaskIfInterrupted);
    task.addTaskCompletionListener(
        (TaskCompletionListener)
            ended -> {
              workspace.close();
              report(task, workspace.spills().spilledBytes(), workspace.peakBytes());
            });
    return workspace;
  }
}
