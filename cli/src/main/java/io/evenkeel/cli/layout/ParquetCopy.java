package io.evenkeel.cli.layout;

import io.evenkeel.cli.session.Scala;
import io.evenkeel.doctor.layout.Layout;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.parquet.hadoop.ParquetOutputFormat;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.DataSource;

/** Writes a Parquet table's rows to a new folder, with the same partitions. */
record ParquetCopy(Source source, String folder) {
  private static final long FILE_BYTES = 128 << 20;

  /** With fewer, a row group's entry in the footer costs more to read than its rows. */
  private static final long MIN_ROWS_IN_GROUP = 1000;

  private static final String POSITION = "__evenkeel_position";

  /** Returns the rows as they are read back from the folder. */
  Dataset<Row> write(Layout layout, long rows) {
    if (layout instanceof Layout.Buckets buckets) {
      writeBuckets(buckets);
    } else {
      writeClusters(layout.columns(), rows);
    }
    return session().read().schema(source.rows().schema()).parquet(folder);
  }

  /**
   * With Spark's own bucket writer. {@code saveAsTable} would reach it only by putting a table into
   * the catalog before it has been checked.
   */
  private void writeBuckets(Layout.Buckets buckets) {
    // The shuffle hashes as the buckets do, so each is written by one task, as one file.
    Dataset<Row> dealt =
        source.rows().repartition(buckets.count(), LayoutColumns.of(buckets.columns()));
    BucketSpec spec =
        new BucketSpec(buckets.count(), Scala.seq(buckets.columns()), Scala.seq(buckets.columns()));
    LogicalPlan write =
        new DataSource(
                session(),
                "parquet",
                Scala.seq(List.of(folder)),
                Scala.none(),
                Scala.seq(source.partitionColumns()),
                Scala.some(spec),
                Scala.map(Map.of()),
                Scala.none())
            .planForWriting(SaveMode.ErrorIfExists, dealt.queryExecution().analyzed());
    session().sessionState().executePlan(write, CommandExecutionMode.ALL()).assertCommandExecuted();
  }

  private void writeClusters(List<String> columns, long rows) {
    List<String> partitions = source.partitionColumns();
    Column[] order =
        LayoutColumns.of(Stream.concat(partitions.stream(), Stream.of(POSITION)).toList());
    long rowsInGroup = Math.max(MIN_ROWS_IN_GROUP, rows / Layout.Clusters.PIECES);
    source
        .rows()
        .withColumn(POSITION, HilbertOrder.position(source.rows(), columns, rows))
        .repartitionByRange(Math.toIntExact(1 + source.bytes() / FILE_BYTES), order)
        .sortWithinPartitions(order)
        .drop(POSITION)
        .write()
        .option(ParquetOutputFormat.BLOCK_ROW_COUNT_LIMIT, Math.min(Integer.MAX_VALUE, rowsInGroup))
        .partitionBy(partitions.toArray(String[]::new))
        .parquet(folder);
  }

  private SparkSession session() {
    return source.rows().sparkSession();
  }
}
