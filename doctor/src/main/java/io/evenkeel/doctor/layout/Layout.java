package io.evenkeel.doctor.layout;

import java.util.List;

/** How a table's rows are to be arranged in its files. */
public sealed interface Layout {
  List<String> columns();

  /** Equal keys share a bucket, so a join on them needs no shuffle. */
  record Buckets(List<String> columns, int count) implements Layout {}

  /** Rows that are near in every column share a piece, so a filter on any of them skips most. */
  record Clusters(List<String> columns) implements Layout {
    /** Each further column dilutes the others. Delta has the same limit. */
    public static final int MAX_COLUMNS = 4;

    /**
     * The least number of files or row groups to cut a table into. A narrow filter on one of two
     * columns then reads a sixteenth of them, and some neighbours.
     */
    public static final int PIECES = 256;

    /** The share of a table that even the narrowest filter on one column has to read. */
    double leastShareRead() {
      return Math.pow(PIECES, -1.0 / columns.size());
    }
  }
}
