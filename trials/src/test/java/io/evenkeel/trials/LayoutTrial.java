package io.evenkeel.trials;

import io.evenkeel.cli.layout.Workshop;
import io.evenkeel.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a workshop that has Delta, and an Iceberg catalog called {@code ice}. */
abstract class LayoutTrial {
  @TempDir Path folder;
  Workshop shop;

  /** The commands start their own Spark. No other test has this setting, so it gets a new one. */
  @BeforeAll
  static void stopSharedSpark() {
    TestSpark.newSession(Map.of("spark.app.name", "stopped" + System.nanoTime())).stop();
  }

  @BeforeEach
  void start() throws IOException {
    shop =
        new Workshop(
            folder,
            Map.of(
                "spark.sql.extensions",
                    "io.delta.sql.DeltaSparkSessionExtension,org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
                "spark.sql.catalog.spark_catalog",
                    "org.apache.spark.sql.delta.catalog.DeltaCatalog",
                "spark.databricks.delta.snapshotPartitions", "1",
                "spark.sql.catalog.ice", "org.apache.iceberg.spark.SparkCatalog",
                "spark.sql.catalog.ice.type", "hadoop",
                "spark.sql.catalog.ice.warehouse", folder.resolve("ice").toString()));
  }

  @AfterEach
  void stop() {
    shop.close();
  }
}
