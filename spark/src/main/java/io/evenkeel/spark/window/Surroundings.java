package io.evenkeel.spark.window;

import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.Labels;
import io.evenkeel.engine.window.Outliner;
import io.evenkeel.engine.window.WindowSpec;
import io.evenkeel.spark.interop.InternalJobs;
import io.evenkeel.spark.interop.Metrics;
import io.evenkeel.spark.interop.RetryCheck;
import io.evenkeel.spark.rdd.Gather;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import io.evenkeel.spark.rdd.SliceRdd;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/** For each piece of a cut window, the encoded outlines of all that lies before it and after it. */
final class Surroundings implements Serializable {
  private static final long serialVersionUID = 1;

  private final List<ColumnKind> kinds;
  private final byte[][] befores;
  private final byte[][] afters;

  private Surroundings(WindowSpec spec, List<Integer> counts, List<byte[]> encoded) {
    kinds = spec.outlineKinds();
    befores = new byte[encoded.size()][];
    afters = new byte[encoded.size()][];
    Outliner outliner = new Outliner(spec);
    BatchCodec codec = new BatchCodec();
    int first = 0;
    for (int count : counts) {
      Batch before = outliner.nothing();
      Batch after = outliner.nothing();
      for (int up = first, down = first + count - 1; down >= first; up++, down--) {
        // A piece whose own outline is empty has no rows to compute.
        befores[up] =
            codec.encode(BatchCodec.rowCount(encoded.get(up)) == 0 ? outliner.nothing() : before);
        afters[down] =
            codec.encode(BatchCodec.rowCount(encoded.get(down)) == 0 ? outliner.nothing() : after);
        before = outliner.join(before, codec.decode(encoded.get(up), kinds));
        after = outliner.join(codec.decode(encoded.get(down), kinds), after);
      }
      first += count;
    }
  }

  /**
   * Runs the job that outlines the pieces.
   *
   * @param pieces the window's inputs, sorted, in a partition for each piece
   * @param counts the pieces of each part
   */
  static Surroundings of(
      RDD<Batch> pieces, WindowRunner runner, List<Integer> counts, Metrics metrics) {
    WindowSpec spec = runner.recipe().spec();
    RDD<byte[]> outlines =
        spec.isSequential() ? inTurn(pieces, runner, counts, metrics) : sideBySide(pieces, spec);
    return new Surroundings(spec, counts, InternalJobs.collect(outlines));
  }

  Batch before(int piece) {
    return new BatchCodec().decode(befores[piece], kinds);
  }

  Batch after(int piece) {
    return new BatchCodec().decode(afters[piece], kinds);
  }

  private static RDD<byte[]> sideBySide(RDD<Batch> pieces, WindowSpec spec) {
    return new MappedRdd<>(
        pieces,
        byte[].class,
        (batches, piece, task) -> {
          Outliner outliner = new Outliner(spec);
          return List.of(
                  new BatchCodec()
                      .encode(outliner.outline(outliner.nothing(), PullIterator.sourceOf(batches))))
              .iterator();
        });
  }

  /** The pieces are still sorted side by side. One task for each part then only adds them up. */
  private static RDD<byte[]> inTurn(
      RDD<Batch> pieces, WindowRunner runner, List<Integer> counts, Metrics metrics) {
    WindowSpec spec = runner.recipe().spec();
    int[] partOfPiece =
        IntStream.range(0, counts.size())
            .flatMap(part -> IntStream.range(0, counts.get(part)).map(piece -> part))
            .toArray();
    RDD<Batch> labelled =
        new MappedRdd<>(
            pieces,
            Batch.class,
            (batches, piece, task) ->
                new PullIterator<>(new Labels(PullIterator.sourceOf(batches), piece, 0)::next));
    List<ColumnKind> kinds =
        Stream.concat(spec.kinds().stream(), Stream.of(ColumnKind.LONG)).toList();
    List<Slice> parts = Gather.listGroupSlices(counts);
    return new MappedRdd<>(
        new SliceRdd(
                Gather.into(labelled, partOfPiece, RetryCheck.NONE, metrics),
                new KeyedSchema(kinds, List.of()),
                parts)
            .inOrder(runner::open),
        byte[].class,
        (batches, part, task) -> outlineEach(new PieceReader(batches), spec, parts.get(part)));
  }

  private static Iterator<byte[]> outlineEach(PieceReader reader, WindowSpec spec, Slice part) {
    Outliner outliner = new Outliner(spec);
    List<byte[]> outlines = new ArrayList<>();
    Batch before = outliner.nothing();
    for (int piece = part.startMapper(); piece < part.endMapper(); piece++) {
      Batch outline = outliner.outline(before, reader.rowsOf(piece));
      outlines.add(new BatchCodec().encode(outline));
      before = outliner.join(before, outline);
    }
    return outlines.iterator();
  }

  /** Parts a stream of labelled batches into its pieces, which must be read in their order. */
  private static final class PieceReader {
    private final BatchSource batches;
    private @Nullable Batch ahead;

    PieceReader(Iterator<Batch> batches) {
      this.batches = PullIterator.sourceOf(batches);
    }

    BatchSource rowsOf(int piece) {
      return () -> {
        Batch batch = ahead == null ? batches.next() : ahead;
        ahead = batch != null && Labels.firstOf(batch) != piece ? batch : null;
        return ahead == null ? batch : null;
      };
    }
  }
}
