package io.evenkeel.cli.layout;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.layout.Layout;
import io.evenkeel.doctor.layout.LayoutSql;
import io.evenkeel.doctor.layout.TableFormat;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.util.CharVarcharUtils;
import org.apache.spark.sql.types.StructField;

/** Makes a copy's folder a table. Only a catalog can tell Spark that files are buckets. */
final class TableDefinition {
  private final List<String> name;
  private final String clauses;
  private final boolean listsPartitions;

  /**
   * @param name none to name it after its folder
   */
  TableDefinition(Source source, Layout layout, Path folder, List<String> name) {
    this.name = name.isEmpty() ? List.of(LayoutSql.nameAfterFolder(folder.toString())) : name;
    boolean isParquet = source.format() == TableFormat.PARQUET;
    listsPartitions = isParquet && !source.partitionColumns().isEmpty();
    clauses =
        (isParquet ? parquetClauses(source, layout) : "USING delta")
            + " LOCATION "
            + Quoting.sqlString("file:" + folder);
  }

  List<String> script() {
    return statements(name).stream().map(statement -> statement + ";").toList();
  }

  /** Fails before the copy is written, and not after. */
  void checkNamespace(SparkSession session) {
    String namespace = Target.sql(name.subList(0, name.size() - 1));
    if (!namespace.isEmpty() && !session.catalog().databaseExists(namespace)) {
      throw new UserError("--to-table: there is no database " + namespace);
    }
  }

  /** Until its partitions are listed a table looks empty, so it gets its name only then. */
  void register(SparkSession session) {
    List<String> first = new ArrayList<>(name);
    if (listsPartitions) {
      first.set(name.size() - 1, "evenkeel_unfinished_" + System.currentTimeMillis());
    }
    try {
      statements(first).forEach(session::sql);
      if (listsPartitions) {
        session.sql(
            "ALTER TABLE %s RENAME TO %s"
                .formatted(Target.sql(first), Quoting.name(name.get(name.size() - 1))));
      }
    } catch (Exception e) { // Scala throws checked exceptions that Java cannot see.
      throw new UserError("the copy is whole, but the metastore did not take it", e);
    }
  }

  private List<String> statements(List<String> tableName) {
    String table = Target.sql(tableName);
    String create = "CREATE TABLE %s %s".formatted(table, clauses);
    return listsPartitions ? List.of(create, LayoutSql.recoverPartitions(table)) : List.of(create);
  }

  private static String parquetClauses(Source source, Layout layout) {
    // CHAR(n) compares otherwise than the string that a file holds.
    String columns =
        Stream.of(CharVarcharUtils.getRawSchema(source.schema()).fields())
            .map(TableDefinition::column)
            .collect(joining(", "));
    return "(%s) USING parquet%s%s"
        .formatted(
            columns,
            LayoutSql.partitionedBy(source.partitionColumns()),
            layout instanceof Layout.Buckets buckets ? " " + LayoutSql.bucketedBy(buckets) : "");
  }

  private static String column(StructField field) {
    String type = field.dataType().asNullable().sql();
    if (!Quoting.isQuotable(field.name()) || !Quoting.isQuotable(type)) {
      throw new UserError("the column %s cannot be quoted safely".formatted(field.name()));
    }
    return Quoting.name(field.name()) + " " + type;
  }
}
