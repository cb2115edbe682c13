package io.evenkeel.cli.layout;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.doctor.layout.Layout;
import io.evenkeel.doctor.layout.LayoutSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.expressions.Transform;

/**
 * A copy that Iceberg's own commands write. Its files cannot be moved, and not every catalog can
 * rename it, so it is not staged. It appears in one commit with all its rows, and carries a mark
 * until it has been laid out and checked.
 */
final class IcebergCopy {
  private static final String MARK = "'evenkeel.unfinished'";

  private final SparkSession session;
  private final Table source;
  private final String catalog;
  private final String name;

  IcebergCopy(Source source, Target target) {
    session = source.rows().sparkSession();
    this.source = source.relation().table();
    catalog = source.relation().catalog().get().name();
    name = Target.sql(target.name());
    if (target.path().isPresent() || !name.startsWith(Target.sql(List.of(catalog)) + ".")) {
      throw new UserError(
          "an Iceberg copy takes no --to-path, and a --to-table that starts with %s."
              .formatted(catalog));
    }
    // In a catalog of folders, a name that continues another lies inside it.
    Identifier id = source.relation().identifier().get();
    String from = folders(List.of(catalog, String.join("/", id.namespace()), id.name()));
    String to = folders(target.name());
    if (from.startsWith(to) || to.startsWith(from) || to.contains("/../")) {
      throw new UserError("--to-table %s would overlap the source".formatted(name));
    }
  }

  String name() {
    return name;
  }

  void write(Layout layout) {
    List<String> transforms = transforms(layout);
    session.sql(
        "CREATE TABLE %s USING iceberg%s TBLPROPERTIES (%s = 'true', 'format-version' = '%d') AS SELECT * FROM %s"
            .formatted(
                name,
                transforms.isEmpty()
                    ? ""
                    : " PARTITIONED BY (" + String.join(", ", transforms) + ")",
                MARK,
                Integer.parseInt(source.properties().getOrDefault("format-version", "2")),
                Copy.SOURCE_VIEW));
    if (layout instanceof Layout.Clusters clusters) {
      long bytes =
          session.sql("SELECT sum(file_size_in_bytes) FROM " + name + ".files").first().getLong(0);
      LayoutSql.clusterIceberg(catalog, name, clusters, bytes).forEach(session::sql);
    }
  }

  void markFinished() {
    session.sql("ALTER TABLE %s UNSET TBLPROPERTIES (%s)".formatted(name, MARK));
  }

  /** The source's, except that new buckets replace those on the same columns. */
  private List<String> transforms(Layout layout) {
    List<String> transforms = new ArrayList<>();
    Stream.of(source.partitioning())
        .filter(old -> !(layout instanceof Layout.Buckets && isBucketOn(layout.columns(), old)))
        .forEach(kept -> transforms.add(kept.describe()));
    if (layout instanceof Layout.Buckets buckets) {
      transforms.addAll(LayoutSql.icebergTransforms(buckets));
    }
    return transforms;
  }

  private static boolean isBucketOn(List<String> columns, Transform transform) {
    return transform.name().equals("bucket")
        && columns.contains(String.join(".", transform.references()[0].fieldNames()));
  }

  private static String folders(List<String> parts) {
    return (String.join("/", parts) + "/").replaceAll("(/\\.?)+/", "/").toLowerCase(Locale.ROOT);
  }
}
