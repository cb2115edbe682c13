package io.evenkeel.testing;

import static io.evenkeel.testing.SessionSettings.BROADCAST_THRESHOLD;
import static io.evenkeel.testing.SessionSettings.SHUFFLE_PARTITIONS;

/** The session settings under which random programs and their references run. */
final class ProgramSettings {
  enum Profile {
    /** Spark's defaults, under which it broadcasts every stored table. */
    DEFAULTS,

    /** Spark's defaults, with size estimates so large that only a measured side is broadcast. */
    DEFAULTS_WITH_LARGE_ESTIMATES,

    NO_BROADCASTS
  }

  private ProgramSettings() {}

  /** Stock Spark with one task for each stage and no code to compile, which is its fastest here. */
  static SessionSettings createReference() {
    return createCommon()
        .set("spark.evenkeel.mode", "off")
        .set("spark.sql.adaptive.enabled", false)
        .set(SHUFFLE_PARTITIONS, 1)
        .set("spark.sql.leafNodeDefaultParallelism", 1)
        .set("spark.sql.codegen.wholeStage", false)
        .set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
  }

  static SessionSettings createRandom(Profile profile, Dice dice) {
    SessionSettings settings =
        createCommon()
            .unset(SHUFFLE_PARTITIONS)
            .unset(BROADCAST_THRESHOLD)
            .set("spark.sql.leafNodeDefaultParallelism", dice.pick(1, 2, 3))
            // Spark converts a pushed date or timestamp to a different JVM type under each value.
            .set("spark.sql.datetime.java8API.enabled", dice.oneIn(4))
            .set("spark.evenkeel.skewSplit.maxPieces", dice.pick(4, 6, 12))
            .set("spark.evenkeel.testing.minPieceRows", dice.pick(10, 40, 100))
            .set("spark.evenkeel.testing.maxTableBytes", dice.oneIn(8) ? 20_000 : 1 << 30);
    if (profile == Profile.DEFAULTS_WITH_LARGE_ESTIMATES) {
      settings.set("spark.sql.sources.fileCompressionFactor", 2000);
    } else if (profile == Profile.NO_BROADCASTS) {
      settings
          .set(BROADCAST_THRESHOLD, -1)
          .set("spark.sql.codegen.wholeStage", !dice.oneIn(6))
          .set("spark.sql.parquet.enableVectorizedReader", !dice.oneIn(8));
      if (!dice.oneIn(4)) {
        settings.set(SHUFFLE_PARTITIONS, dice.pick(3, 5, 8));
      }
    }
    return settings;
  }

  private static SessionSettings createCommon() {
    return new SessionSettings()
        // These let every Spark version write and read any date or timestamp unchanged.
        .set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
        .set("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
        // Spark's sort-based fallback reorders the elements of a collect_list.
        .set("spark.sql.objectHashAggregate.sortBased.fallbackThreshold", 100_000);
  }
}
