package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Makes and joins outlines. An outline covers only the first and the last partition of its rows,
 * since no other can go on beyond them.
 */
public final class Outliner {
  private final WindowSpec spec;
  private final Stretch stretch;
  private final List<Adder> adders;
  private final List<Picker> pickers;
  private final Batch nothing;

  public Outliner(WindowSpec spec) {
    this(spec, new Stretch(spec));
  }

  Outliner(WindowSpec spec, Stretch stretch) {
    this.spec = spec;
    this.stretch = stretch;
    adders = spec.cumulativeTotals().stream().map(total -> Adder.of(total, spec, stretch)).toList();
    pickers =
        spec.measuresOf(Measure.Pick.class)
            .filter(pick -> pick.frame().isCumulative())
            .map(pick -> new Picker(pick, stretch))
            .toList();
    nothing = new Batch(spec.outlineKinds());
  }

  /** The outline of no rows. */
  public Batch nothing() {
    return nothing;
  }

  /** The outline of two neighbours together. */
  public Batch join(Batch earlier, Batch later) {
    stretch.load(earlier, nothing, later);
    return outline(0, stretch.size());
  }

  /**
   * Outlines a stream of a window's inputs.
   *
   * @param before the outline of all earlier rows, which only a {@linkplain WindowSpec#isSequential
   *     sequential} window needs
   */
  public Batch outline(Batch before, BatchSource inputs) {
    Batch all = nothing;
    Batch chunk = new Batch(spec.kinds());
    int chunkRows = spec.getMinChunkRows();
    for (Batch batch = inputs.next(); batch != null; batch = inputs.next()) {
      chunk.append(batch);
      if (chunk.size() >= chunkRows) {
        all = extend(before, all, chunk);
        chunk.clear();
      }
    }
    return extend(before, all, chunk);
  }

  Batch outline(Batch before, Batch inputs) {
    stretch.load(before, inputs, nothing);
    return outline(stretch.ownStart(), stretch.ownEnd());
  }

  /** Of the rows {@code [from, to)} of the stretch as it is loaded. */
  Batch outline(int from, int to) {
    Batch outline = new Batch(spec.outlineKinds());
    if (from < to) {
      int firstEnd = Math.min(to, stretch.partitionEnd(from));
      addPartition(outline, from, firstEnd);
      if (firstEnd < to) {
        addPartition(outline, stretch.partitionStart(to - 1), to);
      }
    }
    return outline;
  }

  /** Whether all that was last outlined or joined lies in one partition. */
  boolean sawOnePartition() {
    return stretch.partitionEnd(0) == stretch.size();
  }

  private Batch extend(Batch before, Batch soFar, Batch chunk) {
    return join(soFar, outline(spec.isSequential() ? join(before, soFar) : nothing, chunk));
  }

  private void addPartition(Batch outline, int from, int to) {
    int[] kept = rowsToKeep(from, to).stream().toArray();
    Batch gaps = new Batch(List.of(ColumnKind.BYTES));
    gaps.ensureCapacity(kept.length);
    for (Adder adder : adders) {
      adder.reset();
      adder.add(stretch.partitionStart(from), from);
    }
    for (int i = 0; i < kept.length; i++) {
      gapBetween(kept[Math.max(0, i - 1)], kept[i]).write((BytesColumn) gaps.column(0), i);
    }
    Batch rows = new Batch(spec.kinds());
    rows.appendSelected(stretch.rows(), kept, 0, kept.length);
    outline.append(rows.beside(rows.width(), gaps));
  }

  /** The adders have taken in the earlier row, and are left having taken in the later. */
  private Gap gapBetween(int earlier, int later) {
    List<BigInteger> totals = new ArrayList<>();
    for (Adder adder : adders) {
      adder.startGap();
      adder.add(Math.min(earlier + 1, later), later);
      adder.addGapBefore(later);
      totals.add(adder.save());
      adder.addRows(later, later + 1);
    }
    int visibleGroups = stretch.peersEnd(earlier) > later ? 0 : 1;
    return new Gap(
        Math.max(0, stretch.distance(earlier, later) - 1),
        stretch.peerGroupsAfter(earlier, later) - visibleGroups,
        totals);
  }

  private BitSet rowsToKeep(int from, int to) {
    BitSet kept = new BitSet();
    int edge = Math.min(to - from, spec.reach() + 1);
    kept.set(from, from + edge);
    kept.set(to - edge, to);
    kept.set(Math.min(to, stretch.peersEnd(from)) - 1);
    kept.set(Math.max(from, stretch.peersStart(to - 1)));
    spec.measuresOf(Measure.Offset.class)
        .filter(Measure.Offset::skipsNulls)
        .forEach(offset -> {
          Column values = stretch.rows().column(offset.column());
          IntStream.range(from, to)
              .map(row -> offset.rows() > 0 ? row : from + to - 1 - row)
              .filter(row -> !values.isNull(row))
              .limit(offset.reach())
              .forEach(kept::set);
        });

    // No frame starts or ends between these rows, so one row of each gap can stand for the rest.
    int[] edges = kept.stream().toArray();
    for (Picker picker : pickers) {
      for (int i = 1; i < edges.length; i++) {
        picker.reset();
        picker.add(edges[i - 1] + 1, edges[i]);
        kept.set(Math.min(picker.picked(), edges[i]));
      }
    }
    return kept;
  }
}
