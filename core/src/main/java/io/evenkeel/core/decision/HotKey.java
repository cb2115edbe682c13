package io.evenkeel.core.decision;

import java.util.List;

/**
 * A join key with a large share of one side's rows. Counts of keys other than NULL are estimates.
 *
 * @param isNull whether it stands for all keys that hold a NULL
 * @param values its columns as text if the job has opted in, and otherwise none
 * @param share its part of the rows on the side where that is larger
 * @param outputRows what the join makes of it, before any condition beyond the keys
 */
public record HotKey(
    boolean isNull,
    List<String> values,
    long leftRows,
    long rightRows,
    double share,
    long outputRows) {

  /** For a side that is computed in the join's own stage, and so has no statistics. */
  public static final long UNKNOWN_ROWS = -1;
}
