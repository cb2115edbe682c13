package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.jspecify.annotations.Nullable;

/** Turns batches back into {@code UnsafeRow}s, for one of Spark's own operators. */
public final class Unpacker {
  private final Iterator<Batch> batches;
  private final BatchRow view;
  private final UnsafeProjection toUnsafe;
  private int size;
  private int row;

  private Unpacker(Iterator<Batch> batches, List<Attribute> output) {
    this.batches = batches;
    view = new BatchRow(output, List.of());
    toUnsafe = Expressions.copying(output);
  }

  public static RDD<InternalRow> rowsOf(RDD<Batch> batches, List<Attribute> output) {
    return new MappedRdd<>(
        batches,
        InternalRow.class,
        (input, partition, task) -> new PullIterator<>(new Unpacker(input, output)::next));
  }

  private @Nullable InternalRow next() {
    if (row == size) {
      if (!batches.hasNext()) {
        return null;
      }
      Batch batch = batches.next();
      view.bind(batch, batch);
      size = batch.size();
      row = 0;
    }
    return toUnsafe.apply(view.at(row++, 0));
  }
}
