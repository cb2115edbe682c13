package io.evenkeel.cli.bench;

import io.evenkeel.cli.session.Resources;
import io.evenkeel.spark.rdd.PullIterator;
import io.trino.tpch.TpchColumn;
import io.trino.tpch.TpchEntity;
import io.trino.tpch.TpchTable;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.columnar.DOUBLE;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;

/** TPC-H's tables and queries, as Trino's port of its generator provides them. */
final class Tpch {
  static final int QUERIES = 22;

  /** TPC-H's scale factor at the benchmark's scale 1. */
  private static final int FACTOR_PER_SCALE = 3;

  private static final int MONEY_DIGITS = 15;
  private static final int MONEY_DECIMALS = 2;

  private Tpch() {}

  static BigDecimal factor(BigDecimal scale) {
    return scale.multiply(BigDecimal.valueOf(FACTOR_PER_SCALE));
  }

  static boolean hasTable(String name) {
    return TpchTable.getTables().stream().anyMatch(table -> table.getTableName().equals(name));
  }

  /** One statement for Spark. Query 15 comes with a view, and query 6 with Trino's literals. */
  static String query(int number) {
    return Resources.text(TpchTable.class, "queries/q" + number + ".sql")
        .orElseThrow()
        .replaceFirst("(?s)CREATE OR REPLACE VIEW (\\w+) AS(.*?);", "WITH $1 AS ($2)")
        .replaceAll("decimal '([0-9.]+)'", "$1")
        .replace(";", "");
  }

  static Dataset<Row> table(SparkSession session, String name, BigDecimal scale) {
    double factor = factor(scale).doubleValue();
    // The suite's own large tables have 32 files too.
    int files = List.of("lineitem", "orders").contains(name) ? 32 : 8;
    List<Integer> parts = IntStream.rangeClosed(1, files).boxed().toList();
    StructType schema = new StructType();
    for (TpchColumn<?> column : TpchTable.getTable(name).getColumns()) {
      schema = schema.add(column.getColumnName(), typeOf(column));
    }
    return session.createDataFrame(
        new JavaSparkContext(session.sparkContext())
            .parallelize(parts, files)
            .flatMap(part -> rows(TpchTable.getTable(name), factor, part, files)),
        schema);
  }

  private static <E extends TpchEntity> Iterator<Row> rows(
      TpchTable<E> table, double factor, int part, int parts) {
    List<TpchColumn<E>> columns = table.getColumns();
    Iterator<E> entities = table.createGenerator(factor, part, parts).iterator();
    return new PullIterator<>(() -> {
      if (!entities.hasNext()) {
        return null;
      }
      E entity = entities.next();
      return RowFactory.create(columns.stream().map(column -> value(column, entity)).toArray());
    });
  }

  private static DataType typeOf(TpchColumn<?> column) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> DataTypes.LongType;
      case INTEGER -> DataTypes.IntegerType;
      case DATE -> DataTypes.DateType;
      case DOUBLE -> DataTypes.createDecimalType(MONEY_DIGITS, MONEY_DECIMALS);
      case VARCHAR -> DataTypes.StringType;
    };
  }

  private static <E extends TpchEntity> Object value(TpchColumn<E> column, E entity) {
    return switch (column.getType().getBase()) {
      case IDENTIFIER -> column.getIdentifier(entity);
      case INTEGER -> column.getInteger(entity);
      case DATE -> LocalDate.ofEpochDay(column.getDate(entity));
      case DOUBLE -> BigDecimal.valueOf(Math.round(column.getDouble(entity) * 100), MONEY_DECIMALS);
      case VARCHAR -> column.getString(entity);
    };
  }
}
