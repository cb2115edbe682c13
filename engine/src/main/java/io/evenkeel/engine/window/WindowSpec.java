package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.ColumnKind;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a window computes, over rows that are sorted by its keys. Keys and measures name columns by
 * their place in {@code inputs}. Keys are equal when their bits are, and NULL equals NULL.
 *
 * @param inputs the columns of the sorted rows that the window reads
 * @param kinds of those columns
 */
public record WindowSpec(
    List<Integer> inputs,
    List<ColumnKind> kinds,
    List<Integer> partitionKeys,
    List<Integer> orderKeys,
    List<Measure> measures)
    implements Serializable {

  /** An outline holds about twice this many rows. */
  public static final int MAX_REACH = 10_000;

  /** So that most of a chunk is not just its own outline. */
  private static final int CHUNK_ROWS_PER_REACH = 8;

  /** About the most rows that stand for a piece. */
  public int outlineRows() {
    return 4 * (reach() + 2) + measures.size();
  }

  /**
   * Whether a piece can be outlined only after those before it. Floats round differently in any
   * other order than Spark's.
   */
  public boolean isSequential() {
    return cumulativeTotals().stream()
        .anyMatch(total -> total.kind() == Measure.Total.Kind.FLOAT_SUM);
  }

  /** Whether tied rows may come in any order without changing a result. */
  public boolean ignoresTies() {
    return measures.stream().allMatch(Measure::ignoresTies);
  }

  /** The inputs, and then a {@link Gap} before each row. */
  public List<ColumnKind> outlineKinds() {
    return Stream.concat(kinds.stream(), Stream.of(ColumnKind.BYTES)).toList();
  }

  public Batch inputsOf(Batch sortedRows) {
    return sortedRows.select(inputs.stream().mapToInt(Integer::intValue).toArray());
  }

  int reach() {
    return Math.toIntExact(measures.stream().mapToLong(Measure::reach).max().orElse(0));
  }

  /** The fewest rows of a chunk, whatever their size. */
  int getMinChunkRows() {
    return Math.max(1, CHUNK_ROWS_PER_REACH * reach());
  }

  /** About the most rows that must be in memory at once: the smallest chunk and its outlines. */
  int getBufferedRowCount() {
    return getMinChunkRows() + outlineRows();
  }

  boolean looksAheadTo(Frame.Anchor horizon) {
    return measures.stream().anyMatch(measure -> measure.horizon() == horizon);
  }

  /** Those for which a {@link Gap} holds a value, in its order. */
  List<Measure.Total> cumulativeTotals() {
    return measuresOf(Measure.Total.class).filter(total -> total.frame().isCumulative()).toList();
  }

  <M> Stream<M> measuresOf(Class<M> type) {
    return measures.stream().filter(type::isInstance).map(type::cast);
  }
}
