package io.evenkeel.doctor.history;

import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The settings that a query ran with: Spark's defaults, the application's, then the session's. */
public final class SparkSettings {
  public static final String AQE = "spark.sql.adaptive.enabled";
  public static final String SKEW_JOIN = "spark.sql.adaptive.skewJoin.enabled";
  public static final String THRESHOLD =
      "spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes";
  public static final String FACTOR = "spark.sql.adaptive.skewJoin.skewedPartitionFactor";
  public static final String FORCE = "spark.sql.adaptive.forceOptimizeSkewedJoin";
  public static final String ADVISORY = "spark.sql.adaptive.advisoryPartitionSizeInBytes";
  public static final String COALESCE = "spark.sql.adaptive.coalescePartitions.enabled";
  public static final String PARTITIONS = "spark.sql.shuffle.partitions";
  public static final String BROADCAST = "spark.sql.autoBroadcastJoinThreshold";
  public static final String ADAPTIVE_BROADCAST = "spark.sql.adaptive.autoBroadcastJoinThreshold";

  public static final String CATALOG_KIND = "spark.sql.catalogImplementation";

  public static final long MB = 1 << 20;

  /** Of a catalog's settings, those that hold no address of a server and no credential. */
  private static final Pattern CATALOG_FACT =
      Pattern.compile("spark\\.sql\\.catalog\\.([^.]+)(\\.(type|catalog-impl|warehouse))?");

  private static final Pattern SIZE = Pattern.compile("(-?\\d{1,18})(?:([kmgtp])b?|b)?");
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}(\\.\\d{0,20})?");
  private static final Pattern VERSION = Pattern.compile("(\\d{1,3})\\.(\\d{1,3}).*");

  private final String sparkVersion;
  private final Map<String, String> given;

  public SparkSettings(String sparkVersion, Map<String, String> given) {
    this.sparkVersion = sparkVersion;
    this.given = given;
  }

  /** Others are not kept, since settings may hold secrets. */
  public static boolean matters(String key) {
    return CATALOG_FACT.matcher(key).matches()
        || Stream.of(
                "spark.sql.adaptive.",
                CATALOG_KIND,
                "spark.shuffle.",
                "spark.default.parallelism",
                "spark.task.cpus",
                PARTITIONS,
                BROADCAST,
                Setting.PREFIX)
            .anyMatch(key::startsWith);
  }

  SparkSettings with(Map<String, String> changes) {
    Map<String, String> all = new HashMap<>(given);
    all.putAll(changes);
    return new SparkSettings(sparkVersion, all);
  }

  /** An unknown version counts as the newest. */
  public boolean isAtLeast(int major, int minor) {
    Matcher version = VERSION.matcher(sparkVersion);
    return !version.matches()
        || Integer.parseInt(version.group(1)) * 1000 + Integer.parseInt(version.group(2))
            >= major * 1000 + minor;
  }

  public boolean isSet(String key) {
    return given.containsKey(key);
  }

  public boolean aqeEnabled() {
    return flag(AQE, isAtLeast(3, 2));
  }

  public boolean skewJoinEnabled() {
    return flag(SKEW_JOIN, true);
  }

  public boolean forcesSkewJoin() {
    return flag(FORCE, false);
  }

  public long thresholdBytes() {
    return bytes(THRESHOLD, 256 * MB);
  }

  public double factor() {
    return number(FACTOR, 5);
  }

  /** AQE's second bar for a partition, beside {@link #thresholdBytes}. */
  public long factorBytes(long medianBytes) {
    return (long) (factor() * (double) medianBytes);
  }

  public long advisoryBytes() {
    return Math.max(1, bytes(ADVISORY, 64 * MB));
  }

  public long broadcastBytes() {
    return bytes(BROADCAST, 10 * MB);
  }

  /** Above this many partitions, map tasks report most blocks as their average. */
  public int mostPartitionsWithTrueSizes() {
    return (int) number("spark.shuffle.minNumPartitionsToHighlyCompress", 2000);
  }

  public long accurateBlockBytes() {
    return bytes("spark.shuffle.accurateBlockThreshold", 100 * MB);
  }

  public int parallelism(int slots) {
    return (int) Math.max(1, number("spark.default.parallelism", slots));
  }

  /** The size up to which AQE puts partitions together. */
  public long coalescingTarget(long shuffleBytes, int slots) {
    boolean parallelismFirst = flag("spark.sql.adaptive.coalescePartitions.parallelismFirst", true);
    long share = parallelismFirst ? shuffleBytes / parallelism(slots) : shuffleBytes;
    return Math.max(
        Math.min(share, advisoryBytes()),
        bytes("spark.sql.adaptive.coalescePartitions.minPartitionSize", MB));
  }

  /** Whether the names of Spark's own tables outlive the application. */
  public boolean hasMetastore() {
    return "hive".equals(given.get(CATALOG_KIND));
  }

  /** As much as is kept of the settings that define a catalog. */
  public Map<String, String> ofCatalog(String name) {
    Map<String, String> settings = new TreeMap<>();
    given.forEach((key, value) -> {
      Matcher fact = CATALOG_FACT.matcher(key);
      if (fact.matches() && fact.group(1).equals(name)) {
        settings.put(key, value);
      }
    });
    return settings;
  }

  int cpusPerTask() {
    return (int) Math.max(1, number("spark.task.cpus", 1));
  }

  public Settings evenkeel() {
    return new Settings(given);
  }

  private boolean flag(String key, boolean fallback) {
    return Boolean.parseBoolean(given.getOrDefault(key, String.valueOf(fallback)).strip());
  }

  private double number(String key, double fallback) {
    String value = given.getOrDefault(key, "").strip();
    return NUMBER.matcher(value).matches() ? Double.parseDouble(value) : fallback;
  }

  private long bytes(String key, long fallback) {
    Matcher size = SIZE.matcher(given.getOrDefault(key, "").strip().toLowerCase(Locale.ROOT));
    if (!size.matches()) {
      return fallback;
    }
    int power = size.group(2) == null ? 0 : "kmgtp".indexOf(size.group(2)) + 1;
    return (long) (Double.parseDouble(size.group(1)) * Math.pow(1024, power));
  }
}
