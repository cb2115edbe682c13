package io.evenkeel.spark.window;

import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.window.WindowSpec;
import java.io.Serializable;
import java.util.List;

/**
 * All of a window that is no expression. The rows that it sorts are its input's columns and then
 * the derived ones.
 *
 * @param kinds of those rows
 * @param width how many of them are the input's
 */
public record WindowRecipe(
    Purpose purpose,
    WindowSpec spec,
    List<ColumnKind> kinds,
    int width,
    List<RowOrder.Key> sortKeys,
    long maxBytes)
    implements Serializable {

  /** What it stands for in the user's query. */
  public enum Purpose {
    WINDOW,
    AGGREGATE
  }
}
