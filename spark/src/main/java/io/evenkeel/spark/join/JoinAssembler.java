package io.evenkeel.spark.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.core.plan.JoinTask;
import io.evenkeel.core.plan.Source;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.engine.join.RowCollector;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.interop.Shuffle;
import io.evenkeel.spark.memory.MemoryMetrics;
import io.evenkeel.spark.rdd.Gather;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import io.evenkeel.spark.rdd.SortedRdds;
import io.evenkeel.spark.report.OperatorMetrics;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/** Builds the RDDs that carry out a {@link JoinLayout}. */
public final class JoinAssembler {
  private final SideReader left;
  private final SideReader right;
  private final JoinRunner runner;
  private final Metrics metrics;

  public JoinAssembler(SideReader left, SideReader right, JoinRecipe recipe, Metrics metrics) {
    this.left = left;
    this.right = right;
    this.metrics = metrics;
    runner = new JoinRunner(recipe, OperatorMetrics.memoryOf(metrics));
  }

  /** Joins partition i of one RDD with partition i of the other. */
  public static RDD<Matches> zipping(
      RDD<Batch> left,
      RDD<Batch> right,
      JoinRecipe recipe,
      JoinOutput output,
      Side buildSide,
      Metrics metrics) {
    List<Source.Upstream> partitions = Source.Upstream.each(left.getNumPartitions());
    return new JoinAssembler(
            SideReader.of(left, recipe.left().columns()),
            SideReader.of(right, recipe.right().columns()),
            recipe,
            metrics)
        .assemble(JoinLayout.zipping(partitions, partitions, output, buildSide));
  }

  public RDD<Matches> assemble(JoinLayout layout) {
    return assemble(layout, false);
  }

  /**
   * @param sortsInputs whether each task is to emit its rows in the order of the key. It does
   *     unless its hash table spills, so no operator may rely on that.
   */
  RDD<Matches> assemble(JoinLayout layout, boolean sortsInputs) {
    OperatorMetrics.add(metrics, layout);
    left.stash(layout.stashes(Side.LEFT), metrics);
    right.stash(layout.stashes(Side.RIGHT), metrics);
    return run(
        layout.tasks(),
        layout.witnessTasks().isEmpty() ? null : findWitnesses(layout.witnessTasks()),
        sortsInputs);
  }

  /** The rows of one side that the join emits, as the input of another. */
  public RDD<Batch> assembleRowsOf(Side side, JoinLayout layout) {
    return rowsOf(assemble(layout), Collections.nCopies(layout.tasks().size(), side));
  }

  private Shuffle findWitnesses(List<JoinTask> tasks) {
    List<Side> partnerSides =
        tasks.stream()
            .map(task -> task.output().judges(Side.LEFT) ? Side.RIGHT : Side.LEFT)
            .toList();
    // Any matching row serves as the match marker, so a retry may choose another.
    return Gather.into(
        rowsOf(run(tasks, null, false), partnerSides),
        tasks.stream().mapToInt(JoinTask::group).toArray(),
        RetryCheck.NONE,
        metrics);
  }

  private RDD<Batch> rowsOf(RDD<Matches> join, List<Side> sideOfPartition) {
    KeyedSchema leftColumns = runner.recipe().left().columns();
    KeyedSchema rightColumns = runner.recipe().right().columns();
    return new MappedRdd<>(
        join,
        Batch.class,
        (matches, partition, task) -> {
          Side side = sideOfPartition.get(partition);
          return new PullIterator<>(
              new RowCollector(matches, side, side.pick(leftColumns, rightColumns))::next);
        });
  }

  private RDD<Matches> run(List<JoinTask> tasks, @Nullable Shuffle witnesses, boolean sortsInputs) {
    RDD<Batch> leftRows = left.read(tasks.stream().map(JoinTask::left).toList(), witnesses);
    RDD<Batch> rightRows = right.read(tasks.stream().map(JoinTask::right).toList(), witnesses);
    return sortsInputs
        ? new JoinRdd(
            sortByKey(leftRows, Side.LEFT, tasks),
            sortByKey(rightRows, Side.RIGHT, tasks),
            tasks,
            runner)
        : new JoinRdd(leftRows, rightRows, tasks, runner);
  }

  /**
   * Pairs come out in the order of the probe side, which is narrower and often shorter than the
   * output. The order of the build side shows only where its rows are emitted on their own.
   */
  private RDD<Batch> sortByKey(RDD<Batch> rows, Side side, List<JoinTask> tasks) {
    BitSet sortedTasks = new BitSet();
    for (int index = 0; index < tasks.size(); index++) {
      JoinTask task = tasks.get(index);
      sortedTasks.set(index, task.buildSide() != side || task.output().judges(side));
    }
    KeyedSchema schema = side.pick(runner.recipe().left(), runner.recipe().right()).columns();
    MemoryMetrics memory = runner.metrics();
    long maxBytes = runner.recipe().maxTableBytes();
    return SortedRdds.sortPartitions(
        rows,
        sortedTasks::get,
        schema.kinds(),
        new RowOrder(schema.keys().stream().map(RowOrder.Key::rising).toList()),
        task -> memory.open(task, maxBytes));
  }
}
