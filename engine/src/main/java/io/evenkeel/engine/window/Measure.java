package io.evenkeel.engine.window;

import io.evenkeel.engine.window.Frame.Anchor;
import java.io.Serializable;

/** Something that a window finds out for each row. SQL's functions are made of these. */
public sealed interface Measure extends Serializable {
  /** How many rows away it may look, other than to an end of the partition or of a run of ties. */
  default long reach() {
    return 0;
  }

  /** How far past its {@link #reach} it may look ahead. */
  Anchor horizon();

  /** Whether tied rows may come in any order without changing it. */
  boolean ignoresTies();

  /** A place in the partition, counted from one. */
  enum Position implements Measure {
    ROW_NUMBER(Anchor.ROW),
    RANK(Anchor.ROW),
    DENSE_RANK(Anchor.ROW),
    LAST_PEER(Anchor.PEERS),
    PARTITION_ROWS(Anchor.PARTITION);

    private final Anchor horizon;

    Position(Anchor horizon) {
      this.horizon = horizon;
    }

    @Override
    public Anchor horizon() {
      return horizon;
    }

    @Override
    public boolean ignoresTies() {
      return this != ROW_NUMBER;
    }
  }

  /**
   * The value of a row further on, or further back if {@code rows} is negative. NULL if there is no
   * such row.
   */
  record Offset(int column, int rows, boolean skipsNulls) implements Measure {
    @Override
    public long reach() {
      return Math.abs((long) rows);
    }

    @Override
    public Anchor horizon() {
      return skipsNulls && rows > 0 ? Anchor.PARTITION : Anchor.ROW;
    }

    @Override
    public boolean ignoresTies() {
      return false;
    }
  }

  /**
   * The values that are not NULL, one from each run of ties, as encoded batches of one column. Each
   * partition has one or more such batches at some of its rows, and NULL at the rest.
   */
  record Distinct(int column) implements Measure {
    @Override
    public Anchor horizon() {
      return Anchor.ROW;
    }

    @Override
    public boolean ignoresTies() {
      return true;
    }
  }

  /** A measure of the rows in a frame. */
  sealed interface Framed extends Measure {
    Frame frame();

    @Override
    default long reach() {
      return Math.max(
          Math.abs((long) frame().start().offset()), Math.abs((long) frame().end().offset()));
    }

    @Override
    default Anchor horizon() {
      return frame().end().anchor();
    }
  }

  /** Zero for a frame without values. */
  record Total(Total.Kind kind, int column, Frame frame) implements Framed {
    /** What is added up, and in which form the result is. */
    public enum Kind {
      COUNT,
      /** The low 64 bits of the sum. */
      WRAPPING_SUM,
      /** NULL if the sum, or one on the way to it, does not fit a long. */
      LONG_SUM,
      /** Likewise for an int. */
      INT_SUM,
      /** Of longs, or of bytes in two's complement. The result is such bytes. */
      EXACT_SUM,
      /** Of doubles, which are added one by one in the rows' order. */
      FLOAT_SUM
    }

    @Override
    public boolean ignoresTies() {
      return kind != Total.Kind.FLOAT_SUM && horizon() != Anchor.ROW;
    }
  }

  /**
   * The value of one row, or NULL if the frame has none.
   *
   * @param keyColumn what the row is chosen by
   */
  record Pick(Pick.Kind kind, int column, int keyColumn, Frame frame) implements Framed {
    /** Which row. Of equal minima or maxima it is the first. */
    public enum Kind {
      FIRST,
      LAST,
      FIRST_NOT_NULL,
      LAST_NOT_NULL,
      MIN,
      MAX
    }

    @Override
    public boolean ignoresTies() {
      return (kind == Pick.Kind.MIN || kind == Pick.Kind.MAX) && horizon() != Anchor.ROW;
    }
  }
}
