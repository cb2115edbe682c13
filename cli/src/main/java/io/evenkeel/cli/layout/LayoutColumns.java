package io.evenkeel.cli.layout;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.layout.Layout;
import io.evenkeel.doctor.layout.TableFormat;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DatetimeType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;

/** Finds the columns of a layout in its source, and refuses those that cannot serve. */
final class LayoutColumns {
  private LayoutColumns() {}

  /** The layout with its columns spelt as in the source. */
  static Layout resolve(Layout layout, Source source) {
    List<String> columns = layout.columns().stream().map(name -> resolve(name, source)).toList();
    if (columns.stream().distinct().count() < columns.size()) {
      throw new UserError("a column is given twice in " + layout.columns());
    } else if (!(layout instanceof Layout.Buckets buckets)) {
      return new Layout.Clusters(columns);
    } else if (source.format() == TableFormat.DELTA) {
      throw new UserError("Delta has no buckets; use --cluster-by");
    } else {
      return new Layout.Buckets(columns, buckets.count());
    }
  }

  /** Each name is taken whole, also if it has a dot. */
  static Column[] of(List<String> names) {
    return names.stream().map(LayoutColumns::of).toArray(Column[]::new);
  }

  static Column of(String name) {
    return functions.col(QuotingUtils.quoteIdentifier(name));
  }

  private static String resolve(String name, Source source) {
    StructField field =
        Stream.of(source.schema().fields())
            .filter(candidate -> candidate.name().equalsIgnoreCase(name))
            .findFirst()
            .orElseThrow(() ->
                new UserError(
                    "the source has no column '%s', but %s"
                        .formatted(name, List.of(source.schema().fieldNames()))));
    if (!isPlain(field.dataType())) {
      throw new UserError(
          "the column %s is a %s, and a layout takes numbers, times, booleans, binaries and strings without a collation"
              .formatted(name, field.dataType().simpleString()));
    } else if (!Quoting.isQuotable(field.name())) {
      throw new UserError("the column %s cannot be quoted safely".formatted(name));
    } else if (source.format() != TableFormat.ICEBERG
        && source.partitionColumns().contains(field.name())) {
      throw new UserError(
          "the source is already partitioned by %s, and so is its copy".formatted(name));
    }
    return field.name();
  }

  private static boolean isPlain(DataType type) {
    return type instanceof NumericType
        || type instanceof DatetimeType
        || List.of(DataTypes.StringType, DataTypes.BinaryType, DataTypes.BooleanType)
            .contains(type);
  }
}
