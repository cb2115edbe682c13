package io.evenkeel.doctor.plan;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The SQL metrics that the doctor reads, by the labels that Spark and its plug-ins give them. */
public enum Metric {
  OUTPUT_ROWS("number of output rows", "output rows", "Number of rows produced"),
  RECORDS_READ("records read"),
  LOCAL_BYTES_READ("local bytes read"),
  REMOTE_BYTES_READ("remote bytes read"),
  RECORDS_WRITTEN("shuffle records written"),
  BYTES_WRITTEN("shuffle bytes written"),
  DATA_SIZE("data size"),
  PARTITION_SIZES("partition data size"),
  EMPTY_PARTITIONS("number of empty partitions"),
  SKEWED_PARTITIONS("number of skewed partitions"),
  SKEWED_SPLITS("number of skewed partition splits"),
  FILE_BYTES("size of files read", "total data file size (bytes)"),
  TABLE_PARTITIONS("number of partitions read"),
  COLLECT_MILLIS("time to collect", "time to collect (ms)"),
  BUILD_MILLIS("time to build", "time to build (ms)"),
  BROADCAST_MILLIS("time to broadcast", "time to broadcast (ms)");

  private static final Map<String, Metric> BY_LABEL = new HashMap<>();

  static {
    for (Metric metric : values()) {
      metric.labels.forEach(label -> BY_LABEL.put(label, metric));
    }
  }

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> labels;

  Metric(String... labels) {
    this.labels = List.of(labels);
  }

  public static Optional<Metric> labelled(String label) {
    return Optional.ofNullable(BY_LABEL.get(label));
  }

  public static Set<String> labels() {
    return Set.copyOf(BY_LABEL.keySet());
  }

  /** Whether each task's own value matters, and not only the sum. */
  public boolean isKeptByTask() {
    return switch (this) {
      case OUTPUT_ROWS, RECORDS_READ, LOCAL_BYTES_READ, REMOTE_BYTES_READ -> true;
      default -> false;
    };
  }
}
