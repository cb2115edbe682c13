package io.evenkeel.cli;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.layout.Copy;
import io.evenkeel.cli.layout.Source;
import io.evenkeel.cli.layout.TableLibraries;
import io.evenkeel.cli.layout.Target;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.doctor.layout.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "apply",
    sortOptions = false,
    description = "Writes a bucketed or clustered copy of a table, and checks it.")
final class LayoutApplyCommand implements Callable<Integer> {
  /** Spark's default limit. */
  private static final int MAX_BUCKETS = 100_000;

  private final Console console;

  @Option(names = "--path", paramLabel = "PATH", description = "A Parquet or Delta folder to copy.")
  String path = "";

  @Option(names = "--table", paramLabel = "NAME", description = "Or a table in a catalog.")
  String table = "";

  @Option(
      names = "--bucket-by",
      paramLabel = "COLUMN",
      split = ",",
      description = "The join key, in the same order for both tables.")
  List<String> bucketBy = new ArrayList<>();

  @Option(names = "--buckets", paramLabel = "N", description = "How many buckets.")
  @Nullable Integer buckets;

  @Option(
      names = "--cluster-by",
      paramLabel = "COLUMN",
      split = ",",
      description = "Or up to four columns that filters use.")
  List<String> clusterBy = new ArrayList<>();

  @Option(
      names = "--to-path",
      paramLabel = "PATH",
      description = "A new folder for a Parquet or Delta copy.")
  String toPath = "";

  @Option(
      names = "--to-table",
      paramLabel = "NAME",
      description = "A new name for the copy. An Iceberg copy needs only this.")
  String toTable = "";

  @Option(
      names = "--jars",
      paramLabel = "JAR",
      split = ",",
      arity = "1..*",
      description = "The libraries of Delta, Iceberg, Hive's metastore or a file system.")
  List<Path> jars = new ArrayList<>();

  @Option(names = "--conf", paramLabel = "K=V", description = "A Spark setting.")
  Map<String, String> conf = new LinkedHashMap<>();

  LayoutApplyCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    if (path.isEmpty() == table.isEmpty()) {
      throw new UserError("give the source with either --path or --table");
    }
    Layout layout = layout();
    Target target = Target.of(toPath, toTable);
    try (TableLibraries libraries = new TableLibraries(jars);
        EmbeddedSpark spark = new EmbeddedSpark(libraries.settings(conf))) {
      Source source =
          table.isEmpty()
              ? Source.atPath(spark.session(), path)
              : Source.named(spark.session(), table);
      new Copy(spark, source, layout, target)
          .make()
          .forEach(line -> console.out().println(Console.escape(line)));
    } catch (LinkageError e) {
      throw new UserError("a library in --jars lacks another, or is for another Spark: " + e);
    }
    return Main.OK;
  }

  private Layout layout() {
    if (bucketBy.isEmpty() == clusterBy.isEmpty() || bucketBy.isEmpty() != (buckets == null)) {
      throw new UserError("give either --bucket-by with --buckets, or --cluster-by");
    } else if (clusterBy.size() > Layout.Clusters.MAX_COLUMNS) {
      throw new UserError(
          "--cluster-by takes at most %s columns, but got %s"
              .formatted(Layout.Clusters.MAX_COLUMNS, clusterBy.size()));
    } else if (buckets != null && (buckets < 1 || buckets > MAX_BUCKETS)) {
      throw new UserError("--buckets takes 1 to %s, but got %s".formatted(MAX_BUCKETS, buckets));
    }
    return buckets == null ? new Layout.Clusters(clusterBy) : new Layout.Buckets(bucketBy, buckets);
  }
}
