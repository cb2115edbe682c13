package io.evenkeel.testing;

import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** Settings to set or unset for the duration of one action. */
public final class SessionSettings {
  static final String SHUFFLE_PARTITIONS = "spark.sql.shuffle.partitions";
  static final String BROADCAST_THRESHOLD = "spark.sql.autoBroadcastJoinThreshold";
  static final String ADAPTIVE_BROADCAST_THRESHOLD =
      "spark.sql.adaptive.autoBroadcastJoinThreshold";

  /** Spark has row checksums since 4.1, and earlier versions ignore this key. */
  static final String RETRY_ON_CHECKSUM_MISMATCH =
      "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch";

  private final Map<String, Optional<String>> values = new TreeMap<>();

  public SessionSettings set(String key, Object value) {
    values.put(key, Optional.of(value.toString()));
    return this;
  }

  public SessionSettings unset(String key) {
    values.put(key, Optional.empty());
    return this;
  }

  /** Runs {@code action} with these settings, and then restores the previous ones. */
  public <T> T applyDuring(SparkSession session, Supplier<T> action) {
    SQLConf conf = session.sessionState().conf();
    SessionSettings previous = new SessionSettings();
    for (String key : values.keySet()) {
      previous.values.put(key, Optional.of(key).filter(conf::contains).map(conf::getConfString));
    }
    applyTo(conf);
    try {
      return action.get();
    } finally {
      previous.applyTo(conf);
    }
  }

  private void applyTo(SQLConf conf) {
    values.forEach((key, value) ->
        value.ifPresentOrElse(text -> conf.setConfString(key, text), () -> conf.unsetConf(key)));
  }

  @Override
  public String toString() {
    return values.entrySet().stream()
        .map(entry -> entry.getKey() + entry.getValue().map("="::concat).orElse(" is unset"))
        .collect(Collectors.joining("\n"));
  }
}
