package io.evenkeel.spark.window;

import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.plan.WindowLayout;
import io.evenkeel.core.plan.WindowLayout.Part;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.spark.balance.RetryAnalysis;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.join.SideReader;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PickedRdd;
import io.evenkeel.spark.rdd.PickedRdd.Pick;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;

/** Builds the RDDs that carry out a {@link WindowLayout}. */
final class WindowAssembler {
  private final SparkPlan child;
  private final SideReader input;
  private final WindowRunner runner;
  private final Metrics metrics;

  WindowAssembler(SparkPlan child, WindowRunner runner, Metrics metrics) {
    this.child = child;
    input = SideReader.of(child, runner.inputSchema());
    this.runner = runner;
    this.metrics = metrics;
  }

  /** If it cuts, this runs the jobs that do so. */
  RDD<Batch> assemble(WindowLayout layout) {
    WindowRunner inTask = runner;
    RDD<Batch> whole =
        new MappedRdd<>(
            input.read(
                layout.parts().stream()
                    .filter(part -> !part.isCut())
                    .map(part -> part.sources().get(0))
                    .toList()),
            Batch.class,
            (batches, partition, task) -> inTask.runWhole(batches, task));
    if (!layout.scattersKeys()) {
      return whole;
    }
    List<Part> cut = layout.parts().stream().filter(Part::isCut).toList();
    // A window is split only if a retry gives it the same rows.
    RetryCheck retryCheck = RetryAnalysis.chooseForReproducible(child);
    RDD<Batch> pieces =
        new Pieces(runner, layout.ties(), cut.stream().map(Part::pieces).toList())
            .run(shuffled(cut, retryCheck), retryCheck, metrics);

    List<Pick<Batch>> picks = new ArrayList<>();
    int nextWhole = 0;
    for (Part part : layout.parts()) {
      for (int i = 0; i < part.pieces(); i++) {
        picks.add(
            part.isCut()
                ? new Pick<>(pieces, picks.size() - nextWhole)
                : new Pick<>(whole, nextWhole++));
      }
    }
    return PickedRdd.of(whole.context(), picks, Batch.class);
  }

  /** A part is read twice, so one that is computed in this stage is first written out. */
  private List<Pieces.Input> shuffled(List<Part> parts, RetryCheck retryCheck) {
    Optional<ShuffleRead> read = ShuffleRead.of(child);
    if (read.isPresent()) {
      BatchShuffle shuffle = read.get().exchange().batches();
      return parts.stream()
          .map(part -> sliced(shuffle, part.sources().stream().map(Slice.class::cast).toList()))
          .toList();
    }
    List<BatchShuffle> stashes =
        parts.stream()
            .map(part ->
                BatchShuffle.materialize(
                    input.read(part.sources()), runner.inputSchema(), retryCheck, metrics))
            .toList();
    BatchShuffle.run(stashes);
    return stashes.stream()
        .map(stash ->
            new Pieces.Input(
                stash.readByMapper().inOrder(runner::open), stash.statistics().totalRows()))
        .toList();
  }

  private Pieces.Input sliced(BatchShuffle shuffle, List<Slice> slices) {
    long rows = slices.get(0).eachPartition().mapToLong(shuffle.statistics()::rows).sum();
    return new Pieces.Input(shuffle.read(slices).inOrder(runner::open), rows);
  }
}
