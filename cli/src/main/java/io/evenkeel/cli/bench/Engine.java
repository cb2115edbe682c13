package io.evenkeel.cli.bench;

import com.fasterxml.jackson.annotation.JsonValue;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.measure.Stage;
import io.evenkeel.cli.session.EmbeddedSpark;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST;

/** Evenkeel and its peers, with the settings that define each. */
enum Engine {
  EVENKEEL,
  STOCK,
  TUNED,
  COMET,
  COMET_TUNED,

  /** Shown, but no peer: one JVM hides the cost of copying a table to every executor. */
  BROADCAST;

  /** Two cores do the work, but plans are made for the cluster that the replay simulates. */
  private static final Map<String, String> COMMON =
      Map.of(
          "spark.master", "local[2]",
          "spark.default.parallelism", String.valueOf(Stage.SLOTS),
          "spark.sql.session.timeZone", "UTC");

  private static final Map<String, String> TUNING =
      Map.of(
          "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "4MB",
          "spark.sql.adaptive.skewJoin.skewedPartitionFactor", "3",
          "spark.sql.adaptive.advisoryPartitionSizeInBytes", "4MB",
          "spark.sql.adaptive.forceOptimizeSkewedJoin", "true",
          "spark.sql.shuffle.partitions", "64",
          "spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "1MB",
          "spark.sql.optimizer.runtime.bloomFilter.creationSideThreshold", "200MB");

  private static final Map<String, String> SPARK_HASH_JOIN =
      Map.of("spark.sql.adaptive.maxShuffledHashJoinLocalMapThreshold", "64MB");

  private static final Map<String, String> COMET_PLUGIN =
      Map.of(
          "spark.plugins", "org.apache.spark.CometPlugin",
          "spark.shuffle.manager",
              "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager",
          "spark.memory.offHeap.enabled", "true",
          "spark.memory.offHeap.size", "4g");

  private static final Map<String, String> COMET_HASH_JOIN =
      Map.of("spark.comet.exec.forceShuffledHashJoin", "true");

  /** Evenkeel, then the peers with these labels. */
  static List<Engine> evenkeelAnd(List<String> peers) {
    List<Engine> engines = new ArrayList<>(List.of(EVENKEEL));
    if (!peers.equals(List.of("none"))) {
      peers.stream().distinct().map(Engine::peer).forEach(engines::add);
    }
    return engines;
  }

  private static Engine peer(String label) {
    return Arrays.stream(values())
        .filter(engine -> engine != EVENKEEL && engine.label().equals(label))
        .findFirst()
        .orElseThrow(() ->
            new UserError(
                "unknown peer '%s'; choose among stock, tuned, comet, comet-tuned and broadcast, or none"
                    .formatted(label)));
  }

  @JsonValue
  String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  boolean isComet() {
    return this == COMET || this == COMET_TUNED;
  }

  Map<String, String> settings(Map<String, String> forEvenkeel) {
    List<Map<String, String>> layers =
        switch (this) {
          case EVENKEEL -> List.of(EmbeddedSpark.withEvenkeel(forEvenkeel));
          case STOCK -> List.of();
          case TUNED -> List.of(TUNING, SPARK_HASH_JOIN);
          case BROADCAST -> List.of(Map.of("spark.sql.autoBroadcastJoinThreshold", "200MB"));
          case COMET -> List.of(COMET_PLUGIN);
          case COMET_TUNED -> List.of(COMET_PLUGIN, TUNING, COMET_HASH_JOIN);
        };
    Map<String, String> settings = new HashMap<>(COMMON);
    layers.forEach(settings::putAll);
    return settings;
  }
}
