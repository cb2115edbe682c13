package io.evenkeel.cli.layout;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * Places rows on a Hilbert curve by the ranks of their values. Every column then has an equal say,
 * whatever its type, its range and its skew.
 */
final class HilbertOrder {
  /** Four columns of this many fit a positive long. */
  static final int BITS = 15;

  /** Keeps the sample small. Values that differ only beyond it share a rank. */
  private static final int MAX_TEXT_LENGTH = 200;

  private static final long SEED = 1;

  private HilbertOrder() {}

  /** What to sort by. Samples the table once. */
  static Column position(Dataset<Row> table, List<String> columns, long rows) {
    if (columns.size() == 1) {
      return LayoutColumns.of(columns.get(0));
    }
    Column point =
        functions.struct(
            columns.stream()
                .map(name ->
                    comparable(LayoutColumns.of(name), table.schema().apply(name).dataType()))
                .toArray(Column[]::new));
    List<Row> sample =
        table
            .select(point)
            .sample(Math.min(1, (double) (1 << BITS) / (double) rows), SEED)
            .collectAsList();
    Ranks[] ranks =
        IntStream.range(0, columns.size())
            .mapToObj(axis ->
                new Ranks(sample.stream().map(row -> row.getStruct(0).get(axis)).toList(), BITS))
            .toArray(Ranks[]::new);
    UDF1<Row, Long> position =
        values -> {
          int[] cell = new int[ranks.length];
          for (int axis = 0; axis < cell.length; axis++) {
            cell[axis] = ranks[axis].of(values.get(axis));
          }
          return HilbertCurve.position(cell, BITS);
        };
    return functions.udf(position, DataTypes.LongType).apply(point);
  }

  /** In a form that reaches Java as a {@link Comparable}, and in the same order. */
  private static Column comparable(Column column, DataType type) {
    if (type.equals(DataTypes.BinaryType)) {
      return functions.hex(column.substr(1, MAX_TEXT_LENGTH));
    }
    return type.equals(DataTypes.StringType) ? column.substr(1, MAX_TEXT_LENGTH) : column;
  }
}
