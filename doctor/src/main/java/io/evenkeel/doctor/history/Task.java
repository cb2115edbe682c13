package io.evenkeel.doctor.history;

/**
 * One attempt at a partition of a stage.
 *
 * @param isExecutorCold whether it was launched before any task had ended on its executor
 * @param millis so far, if it is still running
 * @param metricUpdates pairs of a metric's id and what this task added to it
 */
@SuppressWarnings("ArrayRecordComponent") // A query may have a million tasks, never compared.
public record Task(
    int partition,
    State state,
    Executor executor,
    boolean isExecutorCold,
    long launchTime,
    long millis,
    Usage usage,
    long[] metricUpdates) {

  public enum State {
    SUCCEEDED,
    RUNNING,
    KILLED,
    FAILED
  }

  public record Executor(String id, String host) {}

  /** Spark's own task metrics. Bytes read are from files and shuffles together. */
  public record Usage(
      long gcMillis,
      long fetchWaitMillis,
      long bytesRead,
      long rowsRead,
      long memorySpillBytes,
      long diskSpillBytes,
      long peakMemoryBytes) {
    public static final Usage UNKNOWN = new Usage(0, 0, 0, 0, 0, 0, 0);
  }

  public boolean succeeded() {
    return state == State.SUCCEEDED;
  }

  public long update(long metricId) {
    for (int i = 0; i < metricUpdates.length; i += 2) {
      if (metricUpdates[i] == metricId) {
        return metricUpdates[i + 1];
      }
    }
    return 0;
  }

  Task asOf(long time, State newState) {
    long elapsed = Math.max(0, time - launchTime);
    return new Task(
        partition, newState, executor, isExecutorCold, launchTime, elapsed, usage, metricUpdates);
  }
}
