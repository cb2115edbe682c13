package io.evenkeel.spark.filter;

import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnixDate;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.XxHash64;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.IntegralType;

/**
 * The keys of some rows.
 *
 * @param prints each as {@link #printOf} gives it, in any number of arrays
 * @param columns one for each part of the key
 */
record KeyScan(List<long[]> prints, List<ValueSummary> columns) implements Serializable {
  /**
   * One long that is equal for equal keys. Whole numbers stay as they are, and so stay close
   * together.
   */
  static Expression printOf(List<Expression> keys) {
    Expression first =
        keys.get(0).dataType() instanceof DateType ? new UnixDate(keys.get(0)) : keys.get(0);
    return keys.size() == 1 && first.dataType() instanceof IntegralType
        ? Expressions.castOrNull(first, DataTypes.LongType)
        : new XxHash64(Scala.seq(keys.stream().map(Expressions::comparableByBytes).toList()), 0);
  }

  static KeyScan of(Iterator<InternalRow> rows, List<Attribute> output, List<Expression> keys) {
    UnsafeProjection projection =
        Expressions.projection(
            Stream.concat(keys.stream(), Stream.of(printOf(keys))).toList(), output);
    List<ValueSummary> columns =
        keys.stream().map(key -> new ValueSummary(key.dataType())).toList();
    LongStream.Builder prints = LongStream.builder();
    while (rows.hasNext()) {
      InternalRow row = projection.apply(rows.next());
      if (!row.anyNull()) {
        prints.add(row.getLong(keys.size()));
        for (int i = 0; i < keys.size(); i++) {
          columns.get(i).add(row, i);
        }
      }
    }
    return new KeyScan(new ArrayList<>(List.of(prints.build().toArray())), columns);
  }

  KeyScan addAll(KeyScan other) {
    prints.addAll(other.prints);
    for (int i = 0; i < columns.size(); i++) {
      columns.get(i).addAll(other.columns.get(i));
    }
    return this;
  }
}
