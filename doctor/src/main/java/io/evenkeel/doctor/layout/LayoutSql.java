package io.evenkeel.doctor.layout;

import static java.util.stream.Collectors.joining;

import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.history.SparkSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/**
 * The statements with which Spark, Delta and Iceberg lay tables out. The advice prints them, and
 * {@code layout apply} runs the same ones on its copy. Tables are given as SQL.
 */
public final class LayoutSql {
  private static final long MIN_FILE_BYTES = 16 << 10;

  /** Iceberg's default. Delta's is twice that. */
  private static final long MAX_FILE_BYTES = 512 * SparkSettings.MB;

  private LayoutSql() {}

  /** A key with a hyphen is a syntax error unless it is quoted. */
  public static String set(String key, String value) {
    return "SET %s=%s".formatted(key.contains("-") ? Quoting.name(key) : key, value);
  }

  /** With a space before it, or empty. */
  public static String partitionedBy(List<String> columns) {
    return columns.isEmpty() ? "" : " PARTITIONED BY (%s)".formatted(list(columns));
  }

  public static String bucketedBy(Layout.Buckets buckets) {
    return "CLUSTERED BY (%1$s) SORTED BY (%1$s) INTO %2$s BUCKETS"
        .formatted(list(buckets.columns()), buckets.count());
  }

  /** A table over existing folders is empty until this has run. */
  public static String recoverPartitions(String table) {
    return "ALTER TABLE %s RECOVER PARTITIONS".formatted(table);
  }

  /** A metastore takes only letters, digits and underscores. */
  public static String nameAfterFolder(String path) {
    return path.substring(path.lastIndexOf('/') + 1).replaceAll("\\W", "_");
  }

  /** Iceberg hashes one column at a time, so the columns of a key share the count. */
  public static List<String> icebergTransforms(Layout.Buckets buckets) {
    double root = Math.pow(buckets.count(), 1.0 / buckets.columns().size());
    return buckets.columns().stream()
        .map(column ->
            "bucket(%s, %s)".formatted(Math.max(2, Math.round(root)), Quoting.name(column)))
        .toList();
  }

  /** Iceberg's sort order holds for later writes too, but cannot be a curve. */
  public static List<String> clusterIceberg(
      String catalog, String table, Layout.Clusters clusters, long tableBytes) {
    String columns = list(clusters.columns());
    String curve =
        clusters.columns().size() == 1
            ? ""
            : ", sort_order => " + Quoting.sqlString("zorder(%s)".formatted(columns));
    return List.of(
        "ALTER TABLE %s WRITE ORDERED BY %s".formatted(table, columns),
        rewriteIceberg(
            catalog,
            table,
            ", strategy => 'sort'" + curve,
            ", 'target-file-size-bytes', '%s'".formatted(fileBytes(tableBytes))));
  }

  /** Delta takes this only for a table without partitions. */
  public static String clusterBy(Layout.Clusters clusters) {
    return "CLUSTER BY (%s)".formatted(list(clusters.columns()));
  }

  /** Rewrites a table by the columns of its {@link #clusterBy}. */
  public static List<String> optimizeDelta(String table, long tableBytes) {
    return List.of(deltaFileSize(tableBytes), "OPTIMIZE %s FULL".formatted(table));
  }

  public static List<String> zOrderDelta(String table, Layout.Clusters clusters, long tableBytes) {
    return List.of(
        deltaFileSize(tableBytes),
        "OPTIMIZE %s ZORDER BY (%s)".formatted(table, list(clusters.columns())));
  }

  /** Old files keep their old partitions, and so prevent the join, until they are rewritten. */
  static List<String> bucketIceberg(String catalog, String table, Layout.Buckets buckets) {
    List<String> statements = new ArrayList<>();
    icebergTransforms(buckets)
        .forEach(field ->
            statements.add("ALTER TABLE %s ADD PARTITION FIELD %s".formatted(table, field)));
    statements.add(rewriteIceberg(catalog, table, "", ""));
    return statements;
  }

  /** The hint sends each bucket to one task, which then writes one file for it. */
  static String bucketParquet(StoredTable table, String copy, Layout.Buckets buckets) {
    return "CREATE TABLE %s USING parquet%s\n%s\nAS SELECT /*+ REPARTITION(%s, %s) */ * FROM %s"
        .formatted(
            copy,
            partitionedBy(table.partitionColumns().orElse(List.of())),
            bucketedBy(buckets),
            buckets.count(),
            list(buckets.columns()),
            table.sql());
  }

  static String list(Collection<String> columns) {
    return columns.stream().map(Quoting::name).collect(joining(", "));
  }

  private static String rewriteIceberg(
      String catalog, String table, String arguments, String options) {
    return "CALL %s.system.rewrite_data_files(table => %s%s,\n  options => map('rewrite-all', 'true'%s))"
        .formatted(Quoting.name(catalog), Quoting.sqlString(table), arguments, options);
  }

  private static String deltaFileSize(long tableBytes) {
    return set(
        "spark.databricks.delta.optimize.maxFileSize", String.valueOf(fileBytes(tableBytes)));
  }

  private static long fileBytes(long tableBytes) {
    return Math.max(MIN_FILE_BYTES, Math.min(MAX_FILE_BYTES, tableBytes / Layout.Clusters.PIECES));
  }
}
