package io.evenkeel.spark.balance;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.SizeSkew;
import io.evenkeel.core.plan.SpreadPlanner;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.SparkNodes;
import io.evenkeel.spark.join.JoinTypes;
import io.evenkeel.spark.join.LateColumns;
import io.evenkeel.spark.join.RowEstimates;
import io.evenkeel.spark.output.JoinConsumers;
import io.evenkeel.spark.report.Decisions;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.DoubleSupplier;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.BroadcastQueryStageExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;

/**
 * Evens out the streamed side of a broadcast join. The join node stays Spark's own.
 *
 * <pre>
 * a few tasks, and keys that repeat     a skewed shuffle
 *
 * BroadcastHashJoin                     BroadcastHashJoin
 * :- EvenkeelSpread                     :- AQEShuffleRead skewed
 * :  +- Scan                            :  +- ShuffleQueryStage
 * +- BroadcastQueryStage                +- BroadcastQueryStage
 * </pre>
 */
final class BroadcastSpreader {
  private final BroadcastHashJoinExec join;
  private final Above above;
  private final DoubleSupplier fanOut;
  private final PlannerLimits limits;

  BroadcastSpreader(
      BroadcastHashJoinExec join, Above above, DoubleSupplier fanOut, PlannerLimits limits) {
    this.fanOut = fanOut;
    this.join = join;
    this.above = above;
    this.limits = limits;
  }

  SparkPlan spread() {
    List<SparkPlan> streamed = Pipelines.streamed(join);
    if (streamed.size() != 1 || !mayMoveRowsOf(streamed.get(0))) {
      return join;
    }
    SparkPlan stream = streamed.get(0);
    return dealOut(stream)
        .or(() -> splitSkewedShuffle(stream))
        .map(spread ->
            Plans.mapChildren(
                join, child -> child instanceof BroadcastQueryStageExec ? child : spread))
        .map(changed -> Decisions.mark(changed, Reason.BROADCAST_SPREAD))
        .orElse(join);
  }

  private boolean mayMoveRowsOf(SparkPlan stream) {
    return above.vetoOnSplitting(join).isEmpty()
        && !above.nonDeterministic()
        && Plans.isDeterministic(join)
        && !above.needsOrderOf(stream);
  }

  private Optional<SparkPlan> dealOut(SparkPlan stream) {
    boolean visitsPairs =
        join.condition().isDefined()
            || JoinTypes.outputOf(join.joinType()).filter(JoinOutput::emitsAllPairs).isPresent();
    if (above.stopsEarly() || !visitsPairs || JoinConsumers.get(join).storesOrder()) {
      return Optional.empty();
    }
    OptionalInt tasks =
        SpreadPlanner.tasksFor(busyTasks(stream), RowEstimates.of(stream), fanOut, limits);
    if (tasks.isEmpty() || !Lineage.isReproducible(stream)) {
      return Optional.empty();
    }
    LateColumns late = LateColumns.of(stream, join.references());
    return Optional.of(late.restore(stream, new EvenkeelSpread(tasks.getAsInt(), late.input())));
  }

  /** The tasks that have rows. A file is split only by its row groups, which are large. */
  private long busyTasks(SparkPlan node) {
    if (node instanceof FileSourceScanExec scan) {
      var files = scan.relation().location();
      long bySize = files.sizeInBytes() / join.conf().filesMaxPartitionBytes();
      // Listing a large table's files is slow, and may take a job.
      return bySize >= limits.slots() ? bySize : Math.max(files.inputFiles().length, bySize);
    }
    int reported = node.outputPartitioning().numPartitions();
    if (reported > 0) {
      return reported;
    }
    List<SparkPlan> inputs = Pipelines.streamed(node);
    return inputs.isEmpty() ? limits.slots() : inputs.stream().mapToLong(this::busyTasks).sum();
  }

  private Optional<SparkPlan> splitSkewedShuffle(SparkPlan stream) {
    SparkPlan source = Pipelines.source(stream);
    Optional<ShuffleRead> read = ShuffleRead.of(source);
    if (read.isEmpty() || !read.get().mayBeSplit() || Above.sourceOf(stream).seesPartitions()) {
      return Optional.empty();
    }
    long[] sizes = read.get().sizes();
    SizeSkew skew = new SizeSkew(sizes, limits);
    List<ShufflePartitionSpec> specs = new ArrayList<>();
    List<PartitionRange> ranges = skew.isolate(read.get().ranges());
    for (PartitionRange range : ranges) {
      boolean skewed = range.size() == 1 && skew.isSkewed(range.start());
      Optional<List<ShufflePartitionSpec>> pieces =
          skewed
              ? SparkNodes.splitByMappers(
                  read.get().stage().mapStats().get().shuffleId(), range.start(), skew.pieceBytes())
              : Optional.empty();
      specs.addAll(pieces.orElseGet(() -> List.of(ShuffleRead.spec(range, sizes))));
    }
    if (specs.size() == ranges.size()) {
      return Optional.empty();
    }
    Edits edits = new Edits();
    edits.add(source, unsplit -> read.get().withSpecs(specs));
    return Optional.of(edits.applyTo(stream));
  }
}
