package io.evenkeel.engine.batch;

import io.evenkeel.engine.filter.Payoff;
import io.evenkeel.engine.memory.MemoryReservation;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes one row of several that agree in their {@link Merge#EQUAL} columns, as far as that is
 * cheap. It holds a bounded number of rows and lets them go when it is full, so a key may come out
 * more than once. While it merges few rows, it passes its input through.
 */
public final class Combiner implements BatchSource {
  private static final int MAX_ROWS = 1 << 17;
  private static final long MAX_BYTES = 16 << 20;
  private static final int TRIAL_ROWS = 1 << 15;
  private static final double WORTHWHILE_SHARE = 0.15;

  private final BatchSource input;
  private final List<ColumnKind> kinds;
  private final List<Merge> merges;
  private final MemoryReservation memory;
  private final LongConsumer removedRows;
  private final Payoff payoff = new Payoff(TRIAL_ROWS, WORTHWHILE_SHARE);

  private MergedRows held;
  private BatchSource leaving = BatchSource.EMPTY;

  /**
   * @param merges one for each of the input's columns
   */
  public Combiner(
      BatchSource input,
      List<ColumnKind> kinds,
      List<Merge> merges,
      MemoryReservation memory,
      LongConsumer removedRows) {
    this.input = input;
    this.kinds = kinds;
    this.merges = merges;
    this.memory = memory;
    this.removedRows = removedRows;
    held = new MergedRows(kinds, merges);
  }

  @Override
  public @Nullable Batch next() {
    Batch batch = leaving.next();
    if (batch != null) {
      return batch;
    }
    leaving = BatchSource.EMPTY;
    if (held.rows() == 0) {
      memory.release();
    }
    for (batch = input.next(); batch != null; batch = input.next()) {
      if (payoff.rests(batch.size())) {
        return batch;
      }
      int removed = held.add(batch);
      payoff.record(batch.size(), removed);
      removedRows.accept(removed);
      // The next batch is taken to be like this one. The first megabyte needs no reservation.
      long bytes = held.retainedBytesWith(batch);
      if (held.rows() >= MAX_ROWS
          || bytes > MAX_BYTES
          || (bytes > Batch.TARGET_BYTES && !memory.tryGrowTo(bytes))) {
        break;
      }
    }
    leaving = held.drain();
    held = new MergedRows(kinds, merges);
    return leaving.next();
  }
}
