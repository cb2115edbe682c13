package io.evenkeel.spark.join;

import io.evenkeel.core.plan.JoinTask;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.interop.JavaRdd;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/** Joins partition i of two RDDs as task i says. Its runs of matches are never empty. */
final class JoinRdd extends JavaRdd<Matches> {
  private static final long serialVersionUID = 1;

  private record JoinPartition(int index, JoinTask task, Partition left, Partition right)
      implements Partition {}

  private final RDD<Batch> left;
  private final RDD<Batch> right;
  private final JoinRunner runner;
  private final transient List<JoinTask> tasks;

  JoinRdd(RDD<Batch> left, RDD<Batch> right, List<JoinTask> tasks, JoinRunner runner) {
    super(
        left.context(),
        List.of(createOneToOneDependency(left), createOneToOneDependency(right)),
        Matches.class);
    this.left = left;
    this.right = right;
    this.tasks = tasks;
    this.runner = runner;
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, tasks.size())
        .mapToObj(
            i -> new JoinPartition(i, tasks.get(i), left.partitions()[i], right.partitions()[i]))
        .toArray(Partition[]::new);
  }

  @Override
  protected Iterator<Matches> open(Partition partition, TaskContext context) {
    JoinPartition join = (JoinPartition) partition;
    return runner.run(
        join.task(),
        lazily(left, join.left(), context),
        lazily(right, join.right(), context),
        context);
  }

  /** A side that the join turns out not to need is never started. */
  private static BatchSource lazily(RDD<Batch> side, Partition partition, TaskContext context) {
    return new BatchSource() {
      private @Nullable Iterator<Batch> batches;

      @Override
      public @Nullable Batch next() {
        if (batches == null) {
          batches = read(side, partition, context);
        }
        return batches.hasNext() ? batches.next() : null;
      }
    };
  }
}
