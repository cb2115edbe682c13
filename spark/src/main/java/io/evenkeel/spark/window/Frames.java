package io.evenkeel.spark.window;

import io.evenkeel.engine.window.Frame;
import io.evenkeel.engine.window.Frame.Edge;
import io.evenkeel.engine.window.WindowSpec;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.WindowFrame;

/** Translates Spark's frames. */
final class Frames {
  private Frames() {}

  /**
   * Empty for a RANGE of values, and for a frame that starts within the partition and runs to its
   * end or to the end of the ties.
   */
  static Optional<Frame> of(WindowFrame frame) {
    if (!(frame instanceof SpecifiedWindowFrame specified)) {
      return Optional.empty();
    }
    Optional<Edge> start = edge(specified, specified.lower());
    Optional<Edge> end = edge(specified, specified.upper());
    return start
        .flatMap(first -> end.map(last -> new Frame(first, last)))
        .filter(ours ->
            ours.start().anchor() == Frame.Anchor.PARTITION
                || ours.end().anchor() == Frame.Anchor.ROW);
  }

  /** A constant number of rows, if an outline can hold so many. */
  static Optional<Integer> rows(Expression offset) {
    return offset.foldable()
            && offset.eval(null) instanceof Integer rows
            && Math.abs((long) rows) <= WindowSpec.MAX_REACH
        ? Optional.of(rows)
        : Optional.empty();
  }

  private static Optional<Edge> edge(SpecifiedWindowFrame frame, Expression bound) {
    boolean countsRows = frame.frameType() instanceof RowFrame$;
    if (bound instanceof UnboundedPreceding$ || bound instanceof UnboundedFollowing$) {
      return Optional.of(Edge.PARTITION);
    } else if (bound instanceof CurrentRow$) {
      return Optional.of(countsRows ? Edge.rows(0) : Edge.PEERS);
    }
    return countsRows ? rows(bound).map(Edge::rows) : Optional.empty();
  }
}
