package io.evenkeel.cli.layout;

import io.evenkeel.cli.compare.Digest;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.output.Overlap;
import io.evenkeel.cli.output.Staging;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.layout.Layout;
import io.evenkeel.doctor.layout.LayoutSql;
import io.evenkeel.doctor.layout.TableFormat;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * Copies a table into a layout: writes, compares with the source, and only then publishes. It
 * deletes nothing but its own hidden folder.
 */
public final class Copy {
  /** The name by which statements read the source. */
  static final String SOURCE_VIEW = "evenkeel_source";

  /** Spark passes over files that start with an underscore. */
  static final String DEFINITION_FILE = "_create_table.sql";

  private final EmbeddedSpark spark;
  private final SparkSession session;
  private final Source source;
  private final Layout layout;
  private final Target target;

  public Copy(EmbeddedSpark spark, Source source, Layout layout, Target target) {
    this.spark = spark;
    this.source = source;
    this.layout = LayoutColumns.resolve(layout, source);
    this.target = target;
    session = spark.session();
  }

  /** Returns a SQL script that says what was done, and defines the copy where no catalog has. */
  public List<String> make() throws IOException {
    if (!target.name().isEmpty() && session.catalog().tableExists(Target.sql(target.name()))) {
      throw new UserError(
          "the table %s exists, and a copy replaces nothing".formatted(Target.sql(target.name())));
    }
    source.rows().createOrReplaceTempView(SOURCE_VIEW);
    return source.format() == TableFormat.ICEBERG ? makeIcebergTable() : makeFolder();
  }

  private List<String> makeIcebergTable() {
    IcebergCopy copy = new IcebergCopy(source, target);
    Digest expected = digestOfSource();
    spark.withProgress("writing", () -> copy.write(layout));
    check(expected, session.table(copy.name()), copy.name() + " stays marked as unfinished");
    copy.markFinished();
    return List.of(done(expected, copy.name()));
  }

  private List<String> makeFolder() throws IOException {
    Path path = target.path().orElseThrow(() -> new UserError("this copy needs --to-path"));
    for (Path input : source.localPaths()) {
      if (Overlap.between(input, path)) {
        throw new UserError("--to-path %s would change the source %s".formatted(path, input));
      }
    }
    TableDefinition definition = new TableDefinition(source, layout, path, target.name());
    boolean registers =
        !target.name().isEmpty() && session.conf().get(SparkSettings.CATALOG_KIND).equals("hive");
    if (registers) {
      definition.checkNamespace(session);
    }
    Digest expected = digestOfSource();
    try (Staging staging = new Staging(path)) {
      Dataset<Row> copy =
          spark.withProgress("writing", () -> write(staging.path().toString(), expected.rows()));
      check(expected, copy, "nothing was written");
      Files.write(staging.path().resolve(DEFINITION_FILE), definition.script());
      staging.publish();
    }

    List<String> script = new ArrayList<>(List.of(done(expected, path.toString())));
    if (registers) {
      definition.register(session);
      script.add("-- The metastore has it as %s.".formatted(Target.sql(target.name())));
    } else if (layout instanceof Layout.Buckets || !target.name().isEmpty()) {
      script.add("-- This defines it in a catalog, and is also in its " + DEFINITION_FILE + ".");
      script.addAll(definition.script());
    }
    return script;
  }

  private Dataset<Row> write(String folder, long rows) {
    return source.format() == TableFormat.PARQUET
        ? new ParquetCopy(source, folder).write(layout, rows)
        : writeDelta("delta." + Quoting.name(folder), new Layout.Clusters(layout.columns()));
  }

  private Dataset<Row> writeDelta(String table, Layout.Clusters clusters) {
    String create = "CREATE TABLE %s USING delta %s AS SELECT * FROM " + SOURCE_VIEW;
    List<String> partitions = source.partitionColumns();
    if (partitions.isEmpty()) {
      session.sql(create.formatted(table, LayoutSql.clusterBy(clusters)));
      LayoutSql.optimizeDelta(table, source.bytes()).forEach(session::sql);
    } else {
      session.sql(create.formatted(table, LayoutSql.partitionedBy(partitions)));
      LayoutSql.zOrderDelta(table, clusters, source.bytes()).forEach(session::sql);
    }
    return session.table(table);
  }

  private Digest digestOfSource() {
    Digest digest = spark.withProgress("reading", () -> Digest.of(source.rows()));
    if (digest.rows() == 0) {
      throw new UserError("the source has no rows, so there is nothing to lay out");
    }
    return digest;
  }

  private void check(Digest expected, Dataset<Row> copy, String consequence) {
    Dataset<Row> inOrder = copy.select(LayoutColumns.of(List.of(source.rows().columns())));
    Digest actual = spark.withProgress("checking", () -> Digest.of(inOrder));
    if (!actual.equals(expected)) {
      throw new UserError(
          "the copy has %s rows with checksum %016x, but the source had %s with %016x, so %s. Was the source being written to?"
              .formatted(
                  actual.rows(),
                  actual.checksum(),
                  expected.rows(),
                  expected.checksum(),
                  consequence));
    }
  }

  private static String done(Digest digest, String place) {
    return "-- Wrote %s to %s. The count and the checksum %016x equal the source's."
        .formatted(Units.count(digest.rows(), "row", "rows"), place, digest.checksum());
  }
}
