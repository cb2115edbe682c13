package io.evenkeel.spark.interop;

import java.util.Map;

/** Before 4.1, Spark keeps no checksums of a shuffle's rows. */
final class RowChecksums {
  private RowChecksums() {}

  static boolean areWanted() {
    return false;
  }

  /** For the constructor of a shuffle dependency. */
  static Map<String, Object> argumentsFor(int partitions) {
    return Map.of();
  }
}
