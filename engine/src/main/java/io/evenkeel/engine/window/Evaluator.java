package io.evenkeel.engine.window;

import static java.util.Objects.requireNonNull;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Computes one measure for the first own rows of a {@link Stretch}. */
final class Evaluator {
  private final Measure measure;
  private final WindowSpec spec;
  private final Stretch stretch;
  private final Result result;
  private final @Nullable Accumulator accumulator;

  Evaluator(Measure measure, WindowSpec spec, Stretch stretch) {
    this.measure = measure;
    this.spec = spec;
    this.stretch = stretch;
    IntFunction<Result> pickedFrom =
        column -> Result.picked(spec.kinds().get(column), stretch.rows().column(column));
    if (measure instanceof Measure.Total total) {
      accumulator = Adder.of(total, spec, stretch);
      result =
          Result.computed(
              total.kind() == Measure.Total.Kind.EXACT_SUM ? ColumnKind.BYTES : ColumnKind.LONG);
    } else if (measure instanceof Measure.Pick pick) {
      accumulator = new Picker(pick, stretch);
      result = pickedFrom.apply(pick.column());
    } else {
      accumulator = null;
      result =
          measure instanceof Measure.Offset offset
              ? pickedFrom.apply(offset.column())
              : Result.computed(
                  measure instanceof Measure.Distinct ? ColumnKind.BYTES : ColumnKind.LONG);
    }
  }

  Result result() {
    return result;
  }

  void evaluate(int rows) {
    result.start(rows);
    if (measure instanceof Measure.Framed framed) {
      accumulate(framed.frame(), requireNonNull(accumulator), rows);
    } else if (measure instanceof Measure.Offset offset) {
      if (offset.skipsNulls() && offset.rows() != 0) {
        shiftOverNulls(offset, rows);
      } else {
        shift(offset, rows);
      }
    } else if (measure instanceof Measure.Distinct distinct) {
      collect(distinct.column(), rows);
    } else if (measure == Measure.Position.DENSE_RANK) {
      countPeerGroups(rows);
    } else {
      locate((Measure.Position) measure, rows);
    }
  }

  /** A frame that slides is added up anew for each row, as in Spark, so that floats round alike. */
  private void accumulate(Frame frame, Accumulator state, int rows) {
    int first = -1;
    int end = -1;
    for (int i = 0, row = stretch.ownStart(); i < rows; i++, row++) {
      int newFirst = frame.firstRow(stretch, row);
      int newEnd = Math.max(newFirst, frame.endRow(stretch, row));
      if (newFirst != first) {
        state.reset();
        first = newFirst;
        end = newFirst;
        if (frame.start().anchor() == Frame.Anchor.PEERS) {
          // What is left out before the first of the ties is not theirs.
          state.addRows(first, first + 1);
          end++;
        }
      }
      state.add(end, newEnd);
      end = newEnd;
      state.write(result, i);
    }
  }

  private void shift(Measure.Offset offset, int rows) {
    for (int i = 0, row = stretch.ownStart(); i < rows; i++, row++) {
      result.pick(i, ifInPartitionOf(row, row + offset.rows()));
    }
  }

  private void shiftOverNulls(Measure.Offset offset, int rows) {
    Column values = stretch.rows().column(offset.column());
    int[] present = IntStream.range(0, stretch.size()).filter(row -> !values.isNull(row)).toArray();
    int presentBefore = 0;
    for (int i = 0, row = stretch.ownStart(); i < rows; i++, row++) {
      while (presentBefore < present.length && present[presentBefore] < row) {
        presentBefore++;
      }
      int wanted =
          presentBefore + offset.rows() - (offset.rows() > 0 && values.isNull(row) ? 1 : 0);
      result.pick(
          i, ifInPartitionOf(row, wanted >= 0 && wanted < present.length ? present[wanted] : -1));
    }
  }

  private int ifInPartitionOf(int row, int other) {
    return other >= stretch.partitionStart(row) && other < stretch.partitionEnd(row)
        ? other
        : stretch.size();
  }

  private void collect(int column, int rows) {
    Batch values = stretch.rows().select(new int[] {column});
    Batch taken = new Batch(List.of(spec.kinds().get(column)));
    BatchCodec codec = new BatchCodec();
    int[] firsts = new int[rows];
    int count = 0;
    for (int i = 0, row = stretch.ownStart(); i < rows; i++, row++) {
      firsts[count] = row;
      count += stretch.peersStart(row) == row && !values.column(0).isNull(row) ? 1 : 0;
      if (i + 1 < rows && row + 1 < stretch.partitionEnd(row)) {
        result.setNull(i);
      } else {
        taken.clear();
        taken.appendSelected(values, firsts, 0, count);
        result.setBytes(i, codec.encode(taken));
        count = 0;
      }
    }
  }

  private void countPeerGroups(int rows) {
    long groups = 0;
    for (int i = 0, row = stretch.ownStart(); i < rows; i++, row++) {
      int start = stretch.partitionStart(row);
      groups =
          i == 0 || row == start
              ? 1 + stretch.peerGroupsAfter(start, row)
              : groups + stretch.peerGroupsAfter(row - 1, row);
      result.longs().set(i, groups);
    }
  }

  private void locate(Measure.Position position, int rows) {
    for (int i = 0, row = stretch.ownStart(); i < rows; i++, row++) {
      int located =
          switch (position) {
            case RANK -> stretch.peersStart(row);
            case LAST_PEER -> stretch.peersEnd(row) - 1;
            case PARTITION_ROWS -> stretch.partitionEnd(row) - 1;
            default -> row;
          };
      result.longs().set(i, 1 + stretch.distance(stretch.partitionStart(row), located));
    }
  }
}
