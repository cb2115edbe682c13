package io.evenkeel.engine.window;

/** The state of one {@link Measure.Framed} over some rows of a {@link Stretch}. */
abstract class Accumulator {
  abstract void reset();

  /** Takes in the rows {@code [from, to)}, which follow those that it has. */
  abstract void addRows(int from, int to);

  /** Likewise, together with what an outline has left out before each. */
  void add(int from, int to) {
    addRows(from, to);
  }

  /** Gives its present result to a row. */
  abstract void write(Result result, int row);
}
