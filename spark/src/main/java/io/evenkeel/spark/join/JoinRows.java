package io.evenkeel.spark.join;

import io.evenkeel.core.join.Side;
import io.evenkeel.engine.join.Matches;
import io.evenkeel.spark.columns.BatchRow;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.Iterator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.jspecify.annotations.Nullable;

/** Turns a join's matches into rows, where whole-stage code generation is not used. */
final class JoinRows {
  private final Iterator<Matches> runs;
  private final BatchRow pair;
  private final InternalRow flag = new GenericInternalRow(1);
  private final InternalRow fields;
  private final UnsafeProjection toUnsafe;
  private @Nullable Matches run;
  private int position;

  private JoinRows(Iterator<Matches> runs, JoinColumns columns) {
    this.runs = runs;
    pair = new BatchRow(columns.left(), columns.right());
    fields = columns.flag().isEmpty() ? pair : new JoinedRow(pair, flag);
    toUnsafe = Expressions.copying(columns.all());
  }

  static RDD<InternalRow> of(RDD<Matches> matches, JoinColumns columns) {
    return new MappedRdd<>(
        matches,
        InternalRow.class,
        (runs, partition, task) -> new PullIterator<>(new JoinRows(runs, columns)::next));
  }

  private @Nullable InternalRow next() {
    if (run == null || position == run.size()) {
      if (!runs.hasNext()) {
        return null;
      }
      run = runs.next();
      pair.bind(run.batch(Side.LEFT), run.batch(Side.RIGHT));
      position = 0;
    }
    int rightRow = run.rows(Side.RIGHT)[position];
    pair.at(run.rows(Side.LEFT)[position++], rightRow);
    flag.setBoolean(0, rightRow != Matches.NO_ROW);
    return toUnsafe.apply(fields);
  }
}
