package io.evenkeel.spark.window;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.plan.WindowLayout.Ties;
import io.evenkeel.core.plan.WindowPlanner;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.Labels;
import io.evenkeel.engine.batch.Router;
import io.evenkeel.engine.batch.ValueSizes;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.engine.sort.Cuts;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.SortedRows;
import io.evenkeel.engine.window.WindowSpec;
import io.evenkeel.spark.exchange.BatchShuffle;
import io.evenkeel.spark.interop.InternalJobs;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PickedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;

/**
 * Cuts some parts of a window by their order, and computes each piece.
 *
 * <ol>
 *   <li>A job samples each part, and the driver chooses its cuts.
 *   <li>The rows are shuffled to their pieces.
 *   <li>A job {@linkplain Surroundings outlines} each piece.
 *   <li>Each piece is computed between the outlines of the others.
 * </ol>
 *
 * @param counts the pieces of each part
 */
record Pieces(WindowRunner runner, Ties ties, List<Integer> counts) implements Serializable {
  /** An arrival is the number of a task, and then this many bits that count its rows. */
  private static final int ROW_BITS = 40;

  /** A part's rows, which can be read more than once and are then in the same order. */
  record Input(RDD<Batch> tasks, long rows) {}

  RDD<Batch> run(List<Input> inputs, RetryCheck retryCheck, Metrics metrics) {
    List<RDD<Batch>> parts =
        IntStream.range(0, inputs.size())
            .mapToObj(part -> labelled(inputs.get(part).tasks(), part))
            .toList();
    List<Cuts> cuts = chooseCuts(parts, inputs);
    BatchShuffle shuffle =
        new BatchShuffle(
            PickedRdd.concat(parts, Batch.class),
            new KeyedSchema(kinds(), List.of()),
            mapIndex -> newRouter(cuts),
            firstPiece(counts.size()),
            retryCheck,
            metrics);
    RDD<Batch> pieces =
        shuffle.read(
            PartitionRange.eachOf(firstPiece(counts.size())).stream().map(Slice::whole).toList());
    Surroundings surroundings =
        Surroundings.of(sortedInputs(pieces, cuts), runner, counts, metrics);
    return new MappedRdd<>(
        pieces,
        Batch.class,
        (batches, piece, task) -> {
          Workspace workspace = runner.open(task);
          return runner.run(
              sort(batches, workspace),
              surroundings.before(piece),
              surroundings.after(piece),
              workspace);
        });
  }

  /** Of the rows in a piece. */
  private List<ColumnKind> kinds() {
    List<ColumnKind> kinds = new ArrayList<>(runner.recipe().kinds());
    if (ties == Ties.BY_ARRIVAL) {
      kinds.add(ColumnKind.LONG);
    }
    return kinds;
  }

  private RowOrder order() {
    WindowRecipe recipe = runner.recipe();
    return new RowOrder(recipe.sortKeys())
        .thenBy(
            switch (ties) {
              case BY_ARRIVAL -> IntStream.of(recipe.kinds().size());
              case BY_CONTENT -> IntStream.range(0, recipe.width());
              case UNBROKEN -> IntStream.empty();
            });
  }

  private int firstPiece(int part) {
    return counts.stream().limit(part).mapToInt(Integer::intValue).sum();
  }

  /** Adds the derived columns, and then each row's arrival and its part. */
  private RDD<Batch> labelled(RDD<Batch> tasks, int part) {
    return new MappedRdd<>(
        tasks,
        Batch.class,
        (batches, index, task) -> {
          BatchSource prepared = runner.prepare(batches);
          BatchSource numbered = new Labels(prepared, (long) index << ROW_BITS, 1);
          return new PullIterator<>(new Labels(numbered, part, 0)::next);
        });
  }

  /** A part whose outlines may be large uses only its first pieces, and the rest stay empty. */
  private List<Cuts> chooseCuts(List<RDD<Batch>> parts, List<Input> inputs) {
    List<RDD<byte[]>> samples = new ArrayList<>();
    for (int part = 0; part < parts.size(); part++) {
      long stride =
          Math.max(1, inputs.get(part).rows() / counts.get(part) / WindowPlanner.SAMPLE_ROWS);
      samples.add(
          new MappedRdd<>(
              parts.get(part),
              byte[].class,
              (batches, index, task) -> takeSample(batches, stride, index).iterator()));
    }
    Iterator<byte[]> taken =
        InternalJobs.collect(PickedRdd.concat(samples, byte[].class)).iterator();
    List<Cuts> cuts = new ArrayList<>();
    for (int part = 0; part < parts.size(); part++) {
      WindowSpec spec = runner.recipe().spec();
      List<byte[]> sample = new ArrayList<>();
      ValueSizes inputSizes = new ValueSizes(spec.kinds());
      for (int task = 0; task < parts.get(part).getNumPartitions(); task++) {
        sample.add(taken.next());
        inputSizes.mergeEncoded(taken.next());
      }
      int splitCount =
          WindowPlanner.limitSplitCount(
              counts.get(part),
              firstPiece(counts.size()),
              inputSizes.getMaxBytes(spec.outlineRows()));
      cuts.add(new Cuts(sample, kinds(), order(), splitCount));
    }
    return cuts;
  }

  /** One task's sampled keys, and then the sizes of all its rows' window inputs, both encoded. */
  private List<byte[]> takeSample(Iterator<Batch> batches, long stride, long seed) {
    WindowSpec spec = runner.recipe().spec();
    ValueSizes inputSizes = new ValueSizes(spec.kinds());
    BatchSource measured =
        PullIterator.sourceOf(batches)
            .map(batch -> {
              inputSizes.add(spec.inputsOf(batch));
              return batch;
            });
    byte[] keys = Cuts.sample(measured, kinds(), order(), stride, seed);
    return List.of(keys, inputSizes.encode());
  }

  private Router newRouter(List<Cuts> cuts) {
    Map<Integer, Router> routers = new HashMap<>();
    return (rows, pieceOfRow) ->
        routers
            .computeIfAbsent(
                (int) Labels.firstOf(rows), part -> cuts.get(part).newRouter(firstPiece(part)))
            .route(rows, pieceOfRow);
  }

  /** Empty for a part that has no cut, since no other piece needs its outline. */
  private RDD<Batch> sortedInputs(RDD<Batch> pieces, List<Cuts> cuts) {
    BitSet unsplit = new BitSet();
    for (int part = 0; part < cuts.size(); part++) {
      unsplit.set(firstPiece(part), cuts.get(part).isEmpty());
    }
    return new MappedRdd<>(
        pieces,
        Batch.class,
        (batches, piece, task) -> {
          BatchSource sorted =
              unsplit.get(piece) ? BatchSource.EMPTY : sort(batches, runner.open(task)).batches();
          return new PullIterator<>(sorted.map(runner.recipe().spec()::inputsOf)::next);
        });
  }

  private SortedRows sort(Iterator<Batch> batches, Workspace workspace) {
    return new SortedRows(PullIterator.sourceOf(batches), kinds(), order(), workspace);
  }
}
