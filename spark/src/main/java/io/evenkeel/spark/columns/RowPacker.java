package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.jspecify.annotations.Nullable;

/** Packs finished rows into batches, where whole-stage code generation is not used. */
public final class RowPacker {
  private final Iterator<InternalRow> rows;
  private final Packer packer;
  private final RowWriter writer;
  private final UnsafeProjection extraValues;
  private final JoinedRow fields = new JoinedRow();

  private RowPacker(Iterator<InternalRow> rows, List<Attribute> input, List<Expression> extras) {
    this.rows = rows;
    List<Expression> columns = columns(input, extras);
    packer = new Packer(PackedSchema.kinds(columns));
    writer = new RowWriter(columns, packer::column);
    extraValues = Expressions.projection(extras, input);
  }

  public static RDD<Batch> batchesOf(
      RDD<InternalRow> rows, List<Attribute> input, List<Expression> extras) {
    return MappedRdd.ofEach(pack(rows, input, extras), Batch.class, Packer::unseal);
  }

  /** Gives the sealed batches of a {@link Packer}. */
  static RDD<InternalRow> pack(
      RDD<InternalRow> rows, List<Attribute> input, List<Expression> extras) {
    return new MappedRdd<>(
        rows,
        InternalRow.class,
        (source, partition, task) ->
            new PullIterator<>(new RowPacker(source, input, extras)::next));
  }

  static List<Expression> columns(List<Attribute> input, List<Expression> extras) {
    return Stream.concat(input.stream(), extras.stream()).toList();
  }

  private @Nullable InternalRow next() {
    boolean full = false;
    while (!full && rows.hasNext()) {
      InternalRow row = rows.next();
      writer.write(fields.apply(row, extraValues.apply(row)), packer.row());
      full = packer.endRow();
    }
    return packer.row() == 0 ? null : packer.seal(false);
  }
}
