package io.evenkeel.cli.output;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.hex;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.TextTable;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.commons.collections4.IteratorUtils;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVPrinter;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.command.ExplainCommand;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The rows of a finished query as text, held in Spark's memory or on its disk. */
public final class TextResult {
  private final StructType schema;
  private final boolean isPlan;
  private final Dataset<Row> text;

  /** Runs {@code query} to its end. */
  public TextResult(Dataset<Row> query) {
    schema = query.schema();
    isPlan = query.queryExecution().logical() instanceof ExplainCommand;
    // A result may have two columns of one name.
    String[] names =
        IntStream.range(0, schema.size()).mapToObj(i -> "c" + i).toArray(String[]::new);
    Column[] columns = new Column[names.length];
    for (int i = 0; i < names.length; i++) {
      boolean binary = schema.apply(i).dataType() instanceof BinaryType;
      columns[i] = binary ? hex(col(names[i])) : col(names[i]).cast("string");
    }
    text = query.toDF(names).select(columns).localCheckpoint();
  }

  public void print(PrintWriter out) {
    if (isPlan) {
      text.first().getString(0).strip().lines().map(Console::escape).forEach(out::println);
      return;
    }
    Iterable<List<String>> rows =
        () -> IteratorUtils.transformedIterator(text.toLocalIterator(), TextResult::shown);
    new TextTable(
            List.of(schema.fieldNames()), i -> schema.apply(i).dataType() instanceof NumericType)
        .print(out, rows);
  }

  void writeCsv(Writer out, char separator) throws IOException {
    CSVPrinter csv =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(separator)
            .setRecordSeparator('\n')
            .get()
            .print(out);
    csv.printRecord(List.of(schema.fieldNames()));
    Iterable<Row> rows = text::toLocalIterator;
    for (Row row : rows) {
      csv.printRecord(cells(row));
    }
  }

  private static List<String> shown(Row row) {
    return cells(row).stream().map(cell -> Objects.requireNonNullElse(cell, "NULL")).toList();
  }

  private static List<@Nullable String> cells(Row row) {
    List<@Nullable String> cells = new ArrayList<>();
    for (int i = 0; i < row.size(); i++) {
      cells.add(row.getString(i));
    }
    return cells;
  }
}
