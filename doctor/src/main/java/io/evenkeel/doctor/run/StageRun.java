package io.evenkeel.doctor.run;

import io.evenkeel.doctor.history.Stage;
import io.evenkeel.doctor.history.Task;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.IntUnaryOperator;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/**
 * A stage's tasks as of now, in order of their partition.
 *
 * @param taskCount with those that have yet to start
 */
public record StageRun(Stage stage, List<Task> tasks, int taskCount) {
  /** The tasks that run an operator. Under a union, each branch has a run of tasks to itself. */
  StageRun running(PlanNode operator) {
    if (operator.consumersInStage().stream().noneMatch(PlanNode::isUnion)) {
      return this;
    }
    List<Long> ids =
        operator.inStage().stream()
            .flatMap(node ->
                node.metricId(node.isShuffle() ? Metric.RECORDS_READ : Metric.OUTPUT_ROWS).stream())
            .toList();
    int[] own =
        IntStream.range(0, size())
            .filter(task -> ids.stream().anyMatch(id -> tasks.get(task).update(id) > 0))
            .toArray();
    List<Task> branch = own.length == 0 ? tasks : tasks.subList(own[0], own[own.length - 1] + 1);
    return new StageRun(stage, branch, branch.size());
  }

  public int id() {
    return stage.id();
  }

  public int size() {
    return tasks.size();
  }

  public int slots() {
    return stage.slots();
  }

  public Series series(ToLongFunction<Task> figure) {
    return Series.of(size(), task -> figure.applyAsLong(tasks.get(task)));
  }

  public Series series(PlanNode node, Metric metric) {
    return node.metricId(metric)
        .map(id -> series(task -> task.update(id)))
        .orElseGet(() -> series(task -> 0));
  }

  public Series millis() {
    return series(Task::millis);
  }

  /** The part that so many rows have in all that its tasks read from files and shuffles. */
  public double shareOfRowsRead(long rows) {
    long all = series(task -> task.usage().rowsRead()).sum();
    return (double) rows / (double) Math.max(1, Math.max(rows, all));
  }

  /** From the first launch to the last end. */
  public long elapsedMillis() {
    return series(task -> task.launchTime() + task.millis()).max() - startTime();
  }

  public long startTime() {
    return tasks.stream().mapToLong(Task::launchTime).min().orElse(0);
  }

  /** Its length with the slots to itself, which other stages may have shared. */
  public long ownMillis() {
    return replay(millis(), task -> 1);
  }

  /**
   * The stage's length if each task, in launch order, took the first free slot.
   *
   * @param pieces into how many equal tasks each is cut
   */
  public long replay(Series millis, IntUnaryOperator pieces) {
    PriorityQueue<Long> freeAt = new PriorityQueue<>();
    int[] launchOrder =
        IntStream.range(0, size())
            .boxed()
            .sorted(Comparator.comparingLong(task -> tasks.get(task).launchTime()))
            .mapToInt(task -> task)
            .toArray();
    for (int task : launchOrder) {
      int count = Math.max(1, pieces.applyAsInt(task));
      for (int piece = 0; piece < count; piece++) {
        long start = freeAt.size() < slots() ? 0 : freeAt.remove();
        freeAt.add(start + millis.get(task) / count);
      }
    }
    // Tasks that have yet to start fill the slots that a straggler leaves idle.
    long waiting = Math.max(0, taskCount - size()) * millis.typical();
    return Math.max(
        freeAt.stream().mapToLong(end -> end).max().orElse(0), (millis.sum() + waiting) / slots());
  }
}
