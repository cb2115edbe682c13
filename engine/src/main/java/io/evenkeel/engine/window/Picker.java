package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Column;

/** Chooses one row. */
final class Picker extends Accumulator {
  private final Measure.Pick.Kind kind;
  private final Stretch stretch;
  private final Column key;
  private int picked;

  Picker(Measure.Pick pick, Stretch stretch) {
    this.stretch = stretch;
    kind = pick.kind();
    key = stretch.rows().column(pick.keyColumn());
  }

  /** The stretch's row of NULLs if there is none. */
  int picked() {
    return picked;
  }

  @Override
  void reset() {
    picked = stretch.size();
  }

  @Override
  void addRows(int from, int to) {
    for (int row = from; row < to; row++) {
      picked = prefers(row) ? row : picked;
    }
  }

  @Override
  void write(Result result, int row) {
    result.pick(row, picked);
  }

  private boolean prefers(int row) {
    boolean hasNone = picked == stretch.size();
    return switch (kind) {
      case FIRST -> hasNone;
      case LAST -> true;
      case FIRST_NOT_NULL -> hasNone && !key.isNull(row);
      case LAST_NOT_NULL -> !key.isNull(row);
      case MIN -> !key.isNull(row) && (hasNone || key.compare(row, key, picked) < 0);
      case MAX -> !key.isNull(row) && (hasNone || key.compare(row, key, picked) > 0);
    };
  }
}
