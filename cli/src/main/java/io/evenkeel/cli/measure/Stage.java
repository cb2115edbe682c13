package io.evenkeel.cli.measure;

import java.util.Collections;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * The figures of one stage.
 *
 * @param taskMillis the sum over its tasks
 * @param replayMillis its length if each task, in launch order, took the first free of {@link
 *     #SLOTS} slots
 * @param load the rows that its busiest task read from shuffles and produced in joins, as a
 *     multiple of one slot's share; null if it ran no join
 */
public record Stage(
    int id,
    int tasks,
    long taskMillis,
    long medianTaskMillis,
    long longestTaskMillis,
    long replayMillis,
    long shuffleBytesWritten,
    @Nullable Double load) {
  /** The size of the simulated cluster. */
  public static final int SLOTS = 32;

  static Stage of(int id, List<Task> inLaunchOrder) {
    return new Stage(
        id,
        inLaunchOrder.size(),
        sum(inLaunchOrder, Task::millis),
        Math.round(Median.of(inLaunchOrder, Task::millis)),
        max(inLaunchOrder, Task::millis),
        replay(inLaunchOrder),
        sum(inLaunchOrder, Task::shuffleBytesWritten),
        load(inLaunchOrder));
  }

  private static long replay(List<Task> inLaunchOrder) {
    PriorityQueue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(SLOTS, 0L));
    inLaunchOrder.forEach(task -> freeAt.add(freeAt.remove() + task.millis()));
    return Collections.max(freeAt);
  }

  private static @Nullable Double load(List<Task> tasks) {
    if (sum(tasks, Task::joinRows) == 0) {
      return null;
    }
    return (double) max(tasks, Task::rows) * SLOTS / sum(tasks, Task::rows);
  }

  private static long sum(List<Task> tasks, ToLongFunction<Task> figure) {
    return tasks.stream().mapToLong(figure).sum();
  }

  private static long max(List<Task> tasks, ToLongFunction<Task> figure) {
    return tasks.stream().mapToLong(figure).max().orElse(0);
  }
}
