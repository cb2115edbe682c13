package io.evenkeel.spark.interop;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.shuffle.checksum.RowBasedChecksum;
import org.apache.spark.sql.internal.SQLConf;

/** Lets Spark notice a retried map task that gave other rows. */
final class RowChecksums {
  private RowChecksums() {}

  static boolean areWanted() {
    SQLConf conf = SQLConf.get();
    return conf.shuffleOrderIndependentChecksumEnabled()
        || conf.shuffleChecksumMismatchFullRetryEnabled();
  }

  /** For the constructor of a shuffle dependency. */
  static Map<String, Object> argumentsFor(int partitions) {
    SQLConf conf = SQLConf.get();
    Map<String, Object> arguments = new HashMap<>();
    arguments.put(
        "rowBasedChecksums",
        Stream.generate(SummedChecksum::new).limit(partitions).toArray(RowBasedChecksum[]::new));
    // With this flag but no checksums, Spark would drop its static determinism check as well.
    boolean retriesFully = partitions > 0 && conf.shuffleChecksumMismatchFullRetryEnabled();
    if (Defaults.hasParameter(ShuffleDependency.class, "checksumMismatchFullRetryEnabled")) {
      arguments.put("checksumMismatchFullRetryEnabled", retriesFully);
    } else {
      // Spark 4.2 renamed the first parameter and added the second.
      arguments.put("_checksumMismatchFullRetryEnabled", retriesFully);
      arguments.put(
          "checksumMismatchQueryLevelRollbackEnabled",
          Defaults.call(conf, "shuffleChecksumMismatchQueryLevelRollbackEnabled"));
    }
    return arguments;
  }

  /** A plain sum, so that it depends neither on the rows' order nor on how they were batched. */
  private static final class SummedChecksum extends RowBasedChecksum {
    private static final long serialVersionUID = 1;

    private long sum;

    @Override
    public long calculateRowChecksum(Object partition, Object record) {
      return ((ShuffleRecord) record).checksum();
    }

    @Override
    public void update(Object partition, Object record) {
      sum += calculateRowChecksum(partition, record);
    }

    @Override
    public long getValue() {
      return sum;
    }
  }
}
