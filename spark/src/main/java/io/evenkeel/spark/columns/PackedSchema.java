package io.evenkeel.spark.columns;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.spark.interop.Expressions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.array.ByteArrayMethods;

/**
 * The columns in which one side of a join travels: its output, and then each key that is not simply
 * one of those. Keys are thus evaluated where the rows are packed, and the join compares only bits.
 *
 * @param derivedKeys the expressions of the added columns
 */
public record PackedSchema(
    List<Attribute> output, List<Expression> derivedKeys, KeyedSchema columns)
    implements Serializable {

  /** The null bits and the field's own word, which a box has beyond the field's bytes in a row. */
  private static final int BOX_OVERHEAD = 2 * Long.BYTES;

  public static PackedSchema of(List<Attribute> output, List<Expression> keys) {
    List<Expression> all = new ArrayList<>(output);
    List<Integer> keyColumns = new ArrayList<>();
    for (Expression key : keys) {
      Expression stored = Expressions.comparableByBytes(key);
      if (Expressions.indexOf(stored, all) < 0) {
        all.add(stored);
      }
      keyColumns.add(Expressions.indexOf(stored, all));
    }
    return new PackedSchema(
        List.copyOf(output),
        List.copyOf(all.subList(output.size(), all.size())),
        new KeyedSchema(kinds(all), keyColumns));
  }

  /** The same columns, with only the keys {@code [from, to)}. */
  public PackedSchema withKeys(int from, int to) {
    return new PackedSchema(
        output, derivedKeys, new KeyedSchema(columns.kinds(), columns.keys().subList(from, to)));
  }

  public static List<ColumnKind> kinds(List<? extends Expression> expressions) {
    return expressions.stream()
        .map(expression -> Storage.of(expression.dataType()).kind())
        .toList();
  }

  /** What the batch's output columns would take as {@code UnsafeRow}s. */
  public long rowFormatBytes(Batch batch) {
    int fields = output.size();
    long bytes =
        (long) batch.size() * (UnsafeRow.calculateBitSetWidthInBytes(fields) + fields * Long.BYTES);
    for (int field = 0; field < fields; field++) {
      if (batch.column(field) instanceof BytesColumn column) {
        int overhead = Storage.of(output.get(field).dataType()) == Storage.BOXED ? BOX_OVERHEAD : 0;
        for (int row = 0; row < batch.size(); row++) {
          bytes +=
              Math.max(
                  0,
                  ByteArrayMethods.roundNumberOfBytesToNearestWord(column.length(row)) - overhead);
        }
      }
    }
    return bytes;
  }
}
