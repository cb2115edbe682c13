package io.evenkeel.cli.layout;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.input.Tables;
import io.evenkeel.cli.output.Overlap;
import io.evenkeel.cli.session.Scala;
import io.evenkeel.doctor.layout.TableFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A table that is to be copied.
 *
 * @param schema as queries see it. In {@code rows}, partition columns of a bare folder are text
 */
public record Source(TableFormat format, Dataset<Row> rows, StructType schema) {
  public static Source named(SparkSession session, String name) {
    Dataset<Row> rows = session.table(name);
    LogicalPlan leaf = leaf(rows);
    if (leaf instanceof DataSourceV2Relation v2 && isFrom("org.apache.iceberg.", v2.table())) {
      return new Source(TableFormat.ICEBERG, rows, rows.schema());
    } else if (leaf instanceof LogicalRelation v1
        && v1.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof ParquetFileFormat) {
      boolean isDelta = isFrom("org.apache.spark.sql.delta.", files.fileFormat());
      return new Source(isDelta ? TableFormat.DELTA : TableFormat.PARQUET, rows, rows.schema());
    }
    throw new UserError(name + " is no Parquet, Delta or Iceberg table");
  }

  public static Source atPath(SparkSession session, String given) throws IOException {
    FileSystem disk = new Path(given).getFileSystem(session.sessionState().newHadoopConf());
    Path path = disk.makeQualified(new Path(given));
    if (!disk.exists(path)) {
      throw new UserError("no such file or folder: " + given);
    } else if (disk.exists(new Path(path, "_delta_log"))) {
      if (!TableLibraries.haveDelta()) {
        throw new UserError(given + " is a Delta table; give Delta's libraries with --jars");
      }
      Dataset<Row> rows = session.read().format("delta").load(path.toString());
      return new Source(TableFormat.DELTA, rows, rows.schema());
    }
    checkIsPlain(disk, path);
    // Spark would otherwise take one file's columns for all, and the copy would lose the others.
    String literal = Tables.literal(path.toString());
    Dataset<Row> typed = session.read().option("mergeSchema", true).parquet(literal);
    // As text, a folder such as zip=007 keeps its name.
    List<String> partitions = List.of(files(typed).partitionSchema().fieldNames());
    StructType untyped = new StructType();
    for (StructField field : typed.schema().fields()) {
      untyped =
          partitions.contains(field.name())
              ? untyped.add(field.name(), DataTypes.StringType)
              : untyped.add(field);
    }
    return new Source(
        TableFormat.PARQUET, session.read().schema(untyped).parquet(literal), typed.schema());
  }

  /** Of a Parquet or Delta table. */
  List<String> partitionColumns() {
    return List.of(files(rows).partitionSchema().fieldNames());
  }

  /** Of a Parquet or Delta table. */
  long bytes() {
    return Scala.list(files(rows).location().listFiles(Scala.seq(List.of()), Scala.seq(List.of())))
        .stream()
        .flatMap(partition -> Scala.list(partition.files()).stream())
        .mapToLong(file -> file.getLen())
        .sum();
  }

  /** Of a Parquet or Delta table: its folder, and its files, which may lie elsewhere. */
  List<java.nio.file.Path> localPaths() {
    Stream<Path> folders = Scala.list(files(rows).location().rootPaths()).stream();
    List<java.nio.file.Path> paths = new ArrayList<>(Overlap.local(folders.map(Path::toUri)));
    paths.addAll(Overlap.localFiles(rows));
    return paths;
  }

  /** Of an Iceberg table. */
  DataSourceV2Relation relation() {
    return (DataSourceV2Relation) leaf(rows);
  }

  /** Read as Parquet, the folder of a table with a log also gives the rows that were deleted. */
  private static void checkIsPlain(FileSystem disk, Path path) throws IOException {
    for (Path folder = path; folder != null; folder = folder.getParent()) {
      Path metadata = new Path(folder, "metadata");
      if (disk.exists(new Path(folder, "_delta_log"))
          || disk.exists(new Path(folder, ".hoodie"))
          || (disk.exists(metadata)
              && Stream.of(disk.listStatus(metadata)).anyMatch(Source::isIcebergMetadata))) {
        throw new UserError(
            "%s is a Delta, Iceberg or Hudi table, whose files are not its rows; name it with --table"
                .formatted(folder));
      }
    }
  }

  private static boolean isIcebergMetadata(FileStatus file) {
    return file.getPath().getName().matches(".*\\.metadata\\.json(\\.gz)?");
  }

  private static boolean isFrom(String packagePrefix, Object object) {
    return object.getClass().getName().startsWith(packagePrefix);
  }

  private static HadoopFsRelation files(Dataset<Row> rows) {
    return (HadoopFsRelation) ((LogicalRelation) leaf(rows)).relation();
  }

  private static LogicalPlan leaf(Dataset<Row> rows) {
    LogicalPlan plan = rows.queryExecution().analyzed();
    List<LogicalPlan> leaves = Scala.list(plan.collectLeaves());
    return leaves.size() == 1 ? leaves.get(0) : plan;
  }
}
