package io.evenkeel.cli.input;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.translate;

import com.fasterxml.jackson.core.JsonEncoding;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.session.EmbeddedSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * Turns a CSV or JSON table into Parquet in a scratch folder.
 *
 * <pre>
 * files --check, profile--> JSON lines of text values --Spark casts--> Parquet
 * </pre>
 *
 * Spark never parses the user's text, so no second parser can read it differently, and the times
 * that {@code compare} prints are not those of parsing.
 */
final class TextTableLoader {
  private final TableSource source;
  private final Console console;
  private final Shape shape;
  private final Map<String, StatedType> stated = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

  TextTableLoader(TableSource source, Map<String, DataType> statedTypes, Console console) {
    this.source = source;
    this.console = console;
    shape = new Shape(source.format());
    statedTypes.forEach((column, type) -> stated.put(column, new StatedType(column, type)));
  }

  Dataset<Row> load(EmbeddedSpark spark) throws IOException {
    Path scratch = EmbeddedSpark.newScratchFolder();
    Path lines = scratch.resolve("text.json");
    copyAsJsonLines(lines);
    if (!(shape.type(ValueProfile::type) instanceof StructType schema)) {
      throw new UserError(source.path() + " is empty");
    }
    checkStatedColumns(schema);
    shape.forEachDoubt(this::noteDoubt);

    Dataset<Row> typed =
        spark
            .session()
            .read()
            .schema((StructType) shape.type(profile -> DataTypes.StringType))
            .option("mode", "FAILFAST")
            .json(lines.toString())
            .select(Arrays.stream(schema.fields()).map(this::cast).toArray(Column[]::new));
    String parquet = scratch.resolve("table").toString();
    spark.withProgress(source.name(), () -> typed.write().parquet(parquet));
    Files.delete(lines);
    return spark.session().read().schema(typed.schema()).parquet(parquet);
  }

  private void copyAsJsonLines(Path lines) throws IOException {
    RecordReader reader =
        source.format() == Format.CSV ? new CsvReader(console::note) : new JsonReader();
    try (JsonGenerator copy =
        new JsonFactory().createGenerator(lines.toFile(), JsonEncoding.UTF8)) {
      copy.setPrettyPrinter(new MinimalPrettyPrinter("\n"));
      for (Path file : source.files()) {
        try {
          reader.read(file, (record, line) -> add(record, new Place(file, line), copy));
        } catch (IOException | UserError e) {
          throw new UserError(file.toString(), e);
        }
      }
    }
    if (reader instanceof CsvReader csv) {
      // A header without rows still makes a table.
      csv.columns().forEach(shape::declare);
    }
  }

  private void add(ObjectNode record, Place place, JsonGenerator copy) throws IOException {
    for (Map.Entry<String, JsonNode> field : record.properties()) {
      StatedType type = stated.get(field.getKey());
      if (type != null) {
        type.check(field.getKey(), field.getValue(), place.line());
      }
    }
    shape.addAndCopy(record, place, copy);
  }

  private void checkStatedColumns(StructType schema) {
    List<String> columns = List.of(schema.fieldNames());
    for (String column : stated.keySet()) {
      if (columns.stream().noneMatch(column::equalsIgnoreCase)) {
        throw new UserError("--type names column " + column + ", but there are only " + columns);
      }
    }
  }

  private void noteDoubt(String path, String doubt) {
    if (!stated.containsKey(path)) {
      console.note("column " + source.name() + "." + path + " " + doubt);
    }
  }

  private Column cast(StructField field) {
    Column text = col(QuotingUtils.quoteIdentifier(field.name()));
    StatedType statedType = stated.get(field.name());
    if (statedType != null) {
      return text.cast(statedType.type()).as(field.name());
    }
    if (field.dataType() instanceof DecimalType && shape.hasDecimalCommas(field.name())) {
      text = translate(text, ",", ".");
    }
    return text.cast(field.dataType()).as(field.name());
  }
}
