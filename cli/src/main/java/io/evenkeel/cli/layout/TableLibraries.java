package io.evenkeel.cli.layout;

import io.evenkeel.cli.console.UserError;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.util.Utils;

/** Lets a Spark that this thread starts load a user's jars, as {@code spark-submit} does. */
public final class TableLibraries implements AutoCloseable {
  private static final String DELTA = "io.delta.sql.DeltaSparkSessionExtension";
  private static final String ICEBERG =
      "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions";

  private final ClassLoader original = Thread.currentThread().getContextClassLoader();

  public TableLibraries(List<Path> jars) throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path jar : jars) {
      if (!Files.isRegularFile(jar)) {
        throw new UserError("--jars: no such file: " + jar);
      }
      urls.add(jar.toUri().toURL());
    }
    // It stays open, since the libraries' shutdown hooks may still load classes.
    Thread.currentThread()
        .setContextClassLoader(new URLClassLoader(urls.toArray(URL[]::new), original));
  }

  static boolean haveDelta() {
    return Utils.classIsLoadable(DELTA);
  }

  /** The user's settings, over those that switch on the libraries and that a copy needs. */
  public Map<String, String> settings(Map<String, String> given) {
    Map<String, String> settings = new HashMap<>();
    List<String> extensions = new ArrayList<>();
    if (haveDelta()) {
      extensions.add(DELTA);
      settings.put(
          "spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog");
      // Delta's default of 50 tasks for each look at its log is meant for a cluster.
      settings.put(
          "spark.databricks.delta.snapshotPartitions",
          String.valueOf(Runtime.getRuntime().availableProcessors()));
    }
    if (Utils.classIsLoadable(ICEBERG)) {
      extensions.add(ICEBERG);
    }
    settings.put("spark.sql.extensions", String.join(",", extensions));
    // Spark's default, INT96, has no least and greatest values to skip by.
    settings.put("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS");
    // A planned write would replace our sort with its own, by the partition columns alone.
    settings.put("spark.sql.optimizer.plannedWrite.enabled", "false");
    settings.putAll(given);
    return settings;
  }

  @Override
  public void close() {
    Thread.currentThread().setContextClassLoader(original);
  }
}
