package io.evenkeel.testing;

import static org.apache.spark.sql.functions.expr;

import java.nio.file.Path;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** SQL queries and DataFrame steps, as views that each read earlier ones, and a final action. */
record Program(List<View> views, Action action) {
  /** A DataFrame transformation, with the source text that reproduces it. */
  record Step(String source, UnaryOperator<Dataset<Row>> transformation) {}

  record View(String name, String sql, List<Step> steps) {
    Dataset<Row> createDataset(SparkSession session) {
      Dataset<Row> rows = session.sql(sql);
      for (Step step : steps) {
        rows = step.transformation().apply(rows);
      }
      return rows;
    }

    @Override
    public String toString() {
      return "%s = sql(\"%s\")%s"
          .formatted(
              name,
              sql,
              steps.stream().map(step -> "." + step.source()).collect(Collectors.joining()));
    }
  }

  enum Action {
    COLLECT,

    /** The last view has a total order, so the order of the rows is compared too. */
    COLLECT_IN_ORDER,

    WRITE_PARQUET,
    WRITE_PARTITIONED_PARQUET,
    WRITE_ORC;

    boolean isWrite() {
      return this != COLLECT && this != COLLECT_IN_ORDER;
    }
  }

  record Result(StructType schema, List<String> rows) {}

  private static final String PARTITION_COLUMN = "bucket";

  /** Runs the action. The rows of a write are read back. */
  Result execute(SparkSession session) {
    return execute(session, action);
  }

  /** Gives the same result as {@link #execute} without the cost of a write. */
  Result collect(SparkSession session) {
    return execute(session, Action.COLLECT);
  }

  private Result execute(SparkSession session, Action action) {
    try {
      for (View view : views.subList(0, views.size() - 1)) {
        view.createDataset(session).createOrReplaceTempView(view.name());
      }
      Dataset<Row> rows = views.get(views.size() - 1).createDataset(session);
      return new Result(
          rows.schema(),
          action.isWrite() ? writeAndRead(rows, action) : Run.rowsOf(toLosslessTypes(rows)));
    } finally {
      session.catalog().clearCache();
    }
  }

  private static List<String> writeAndRead(Dataset<Row> rows, Action action) {
    Path directory = TestSpark.newDirectory();
    String path = directory.resolve("output").toString();
    String format = action == Action.WRITE_ORC ? "orc" : "parquet";
    // ORC cannot hold every date and timestamp.
    Dataset<Row> written = action == Action.WRITE_ORC ? toLosslessTypes(rows) : rows;
    DataFrameWriter<Row> writer =
        action == Action.WRITE_PARTITIONED_PARQUET
            ? written
                .withColumn(PARTITION_COLUMN, expr("pmod(c0, 3)"))
                .write()
                .partitionBy(PARTITION_COLUMN)
            : written.write();
    try {
      writer.format(format).save(path);
      SparkSession session = rows.sparkSession();
      return ProgramSettings.createReference()
          // ORC's reader takes a batch of only 0.0 and -0.0 for a repetition of its first value.
          .set("spark.sql.orc.columnarReaderBatchSize", 1)
          .applyDuring(
              session,
              () ->
                  Run.rowsOf(
                      toLosslessTypes(
                          session
                              .read()
                              .format(format)
                              .schema(written.schema())
                              .load(path)
                              .drop(PARTITION_COLUMN))));
    } finally {
      TestSpark.deleteDirectory(directory);
    }
  }

  /** A collected row would replace invalid UTF-8, and move dates to the Julian calendar. */
  private static Dataset<Row> toLosslessTypes(Dataset<Row> rows) {
    return rows.selectExpr(
        Stream.of(rows.schema().fields()).map(Program::toLosslessColumn).toArray(String[]::new));
  }

  private static String toLosslessColumn(StructField field) {
    String template =
        switch (field.dataType().typeName()) {
          case "string" -> "binary(#) AS #";
          case "date" -> "unix_date(#) AS #";
          case "timestamp" -> "unix_micros(#) AS #";
          case "timestamp_ntz" -> "binary(string(#)) AS #";
          default -> "#";
        };
    return template.replace("#", field.name());
  }

  @Override
  public String toString() {
    return views.stream().map(view -> view + "\n").collect(Collectors.joining()) + action;
  }
}
