package io.evenkeel.spark.aggregate;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.window.Measure;
import io.evenkeel.spark.columns.Storage;
import io.evenkeel.spark.columns.Values;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.ObjectType;

/** Makes the array of a {@code collect_set} from the batches of a {@link Measure.Distinct}. */
public final class Sets {
  /** Up to this size, a set is put in the order that Spark gives it. */
  private static final int MAX_REORDERED = 10_000;

  /** Making one costs more than a small set does. */
  private static final ThreadLocal<BatchCodec> CODEC = ThreadLocal.withInitial(BatchCodec::new);

  private Sets() {}

  static Expression of(Expression batches, DataType type) {
    return Expressions.call(
        Sets.class,
        "unpack",
        new ArrayType(type, false),
        new Literal(type, new ObjectType(DataType.class)),
        batches);
  }

  /** Generated code calls this. */
  public static ArrayData unpack(DataType type, ArrayData batches) {
    Storage storage = Storage.of(type);
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < batches.numElements(); i++) {
      Batch batch = CODEC.get().decode(batches.getBinary(i), List.of(storage.kind()));
      for (int row = 0; row < batch.size(); row++) {
        values.add(Values.get(batch.column(0), row, storage, type));
      }
    }
    return new GenericArrayData(
        values.size() > MAX_REORDERED ? values.toArray() : Scala.inHashOrder(values));
  }
}
