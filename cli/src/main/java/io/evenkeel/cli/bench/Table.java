package io.evenkeel.cli.bench;

import io.evenkeel.cli.script.SqlTokens;
import io.evenkeel.cli.session.Resources;
import java.util.List;
import java.util.Optional;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** A table that the benchmark generates: one of TPC-H's, or one that a file of SQL defines. */
record Table(String name) {
  /** The tables that some SQL names. */
  static List<Table> in(String sql) {
    return SqlTokens.of(sql).stream()
        .map(Token::getText)
        .distinct()
        .map(Table::new)
        .filter(Table::exists)
        .toList();
  }

  /** The same table with hot keys, if it refers to another. */
  Table skewed() {
    return Optional.of(new Table("skewed_" + name)).filter(Table::exists).orElse(this);
  }

  /** The tables that must be views before {@link #rows} is called. */
  List<Table> sources() {
    // The suite's own tables read none, though they may use a table's name for a column.
    return sql().map(Table::in).orElse(List.of()).stream()
        .filter(source -> Tpch.hasTable(source.name))
        .toList();
  }

  Dataset<Row> rows(SparkSession session, BenchOptions options) {
    return sql()
        .map(sql -> sql.replace("${scale}", options.scaleText()))
        .map(sql -> session.sql(sql.replace("${seed}", String.valueOf(options.seed))))
        .orElseGet(() -> Tpch.table(session, name, options.scale));
  }

  private boolean exists() {
    return Tpch.hasTable(name) || sql().isPresent();
  }

  private Optional<String> sql() {
    return Resources.text(Table.class, "tables/" + name + ".sql");
  }
}
