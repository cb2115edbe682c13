package io.evenkeel.doctor.layout;

import static java.util.stream.Collectors.joining;

import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.run.Skew;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/** Tables of one format that are joined to each other on one key, and so need matching buckets. */
final class BucketGroup {
  /** Spark's default for how many buckets of one side it joins with one of the other. */
  private static final int MAX_COALESCED = 4;

  private final List<JoinedKey> keys;
  private final TableFormat format;
  private final SparkSettings settings;
  private final Saving saving;
  private final int fittingCount;

  /** Of the tables that are bucketed already and can stay as they are, or else zero. */
  private final int keptCount;

  BucketGroup(List<JoinedKey> joined) {
    // A table that is joined to itself on two keys gets the one that saves more.
    Set<String> tables = new HashSet<>();
    keys =
        joined.stream()
            .sorted(Comparator.comparingDouble(key -> -key.saving.millis()))
            .filter(key -> tables.add(key.table.id()))
            .toList();
    format = keys.get(0).table.format();
    settings = keys.get(0).settings;
    saving = keys.stream().map(key -> key.saving).reduce(Saving.NONE, Saving::beside);
    fittingCount = keys.stream().mapToInt(JoinedKey::fittingBuckets).max().orElseThrow();
    int existing = keys.stream().mapToInt(key -> key.buckets).max().orElseThrow();
    keptCount = existing * MAX_COALESCED >= fittingCount ? existing : 0;
  }

  Optional<Advice> advise(Tolerance tolerance, Consumer<String> notes) {
    List<JoinedKey> changed = keys.stream().filter(key -> count(key) != key.buckets).toList();
    if (changed.isEmpty() || !saving.pays(tolerance)) {
      return Optional.empty();
    }
    double stragglers = keys.stream().mapToDouble(key -> key.stragglerMillis).max().orElseThrow();
    Saving net = saving.beside(new Saving(-stragglers, 0, 0));
    Optional<String> obstacle =
        net.pays(tolerance)
            ? obstacle()
            : Optional.of("a hot key would make one bucket a straggler that costs as much");
    if (obstacle.isPresent()) {
      notes.accept(
          "Shuffling %s takes about %s, but %s."
              .formatted(describe(keys), Units.duration(saving.wholeMillis()), obstacle.get()));
      return Optional.empty();
    }
    return Optional.of(
        new Advice(
            format == TableFormat.ICEBERG ? Advice.Kind.STORAGE_PARTITION : Advice.Kind.BUCKET,
            summary(changed),
            changed.stream().map(key -> key.table.label()).toList(),
            net.wholeMillis(),
            "Joins on this key took %s of %s in all."
                .formatted(
                    Units.count(saving.occasions(), "shuffle", "shuffles"),
                    Units.bytes(keys.stream().mapToLong(key -> key.shuffledBytes).sum())),
            warnings(),
            steps(changed)));
  }

  private Optional<String> obstacle() {
    if (format == TableFormat.DELTA) {
      return Optional.of("Delta has no buckets");
    } else if (format == TableFormat.ICEBERG && !settings.isAtLeast(3, 3)) {
      return Optional.of("a storage-partitioned join needs Spark 3.3");
    } else if (format == TableFormat.ICEBERG
        && keys.stream().allMatch(key -> Collections.disjoint(key.partners, keys))) {
      return Optional.of("the other side is no plain key of an Iceberg table");
    }
    return Optional.empty();
  }

  /** A table that is too large for the count of one that stays gets a multiple of that. */
  private int count(JoinedKey key) {
    if (keptCount == 0) {
      return fittingCount;
    }
    boolean canCoalesce = settings.isAtLeast(3, 1) && key.buckets != keptCount;
    int multiple = Integer.highestOneBit(Math.max(1, key.fittingBuckets() / keptCount));
    return canCoalesce ? keptCount * multiple : keptCount;
  }

  private String summary(List<JoinedKey> changed) {
    List<JoinedKey> kept = keys.stream().filter(key -> !changed.contains(key)).toList();
    return "Bucket "
        + changed.stream()
            .map(key -> "%s into %s".formatted(describe(List.of(key)), Units.count(count(key))))
            .collect(joining(" and "))
        + (kept.isEmpty() ? "" : ", to match the %s of %s".formatted(keptCount, describe(kept)))
        + (format == TableFormat.ICEBERG ? ", for a storage-partitioned join." : ".");
  }

  private List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    for (JoinedKey key : keys) {
      double timesTheMean = key.hotShare * count(key) + (1 - key.hotShare);
      if (timesTheMean > Skew.FACTOR) {
        warnings.add(
            ("A hot key has about %s of the rows of %s, so its bucket would be %s times the average"
                    + " and a straggler. AQE cannot split a bucket, but Evenkeel can.")
                .formatted(
                    Units.percent(key.hotShare), key.table.label(), Units.number(timesTheMean)));
      }
      if (format == TableFormat.PARQUET && key.table.partitionColumns().isEmpty()) {
        warnings.add(
            "The log does not list the partition columns of %s. Add them to the statement."
                .formatted(key.table.label()));
      }
    }
    if (keys.stream().anyMatch(key -> key.meetsSmallSide)) {
      warnings.add(
          "One side is small enough to broadcast, which needs no rewrite. Try that first.");
    }
    if (format == TableFormat.ICEBERG) {
      warnings.add(
          "A log does not show Iceberg's partitions. If the tables already have equal buckets on"
              + " the key, the settings are enough. A query that reads another partition column is"
              + " still shuffled"
              + (settings.isAtLeast(4, 0)
                  ? ", unless spark.sql.sources.v2.bucketing.allowJoinKeysSubsetOfPartitionKeys.enabled is true."
                  : "."));
    }
    return warnings;
  }

  private Advice.Steps steps(List<JoinedKey> changed) {
    List<String> statements = new ArrayList<>();
    List<String> commands = new ArrayList<>();
    Map<String, String> copies = new LinkedHashMap<>();
    for (JoinedKey key : changed) {
      StoredTable table = key.table;
      Layout.Buckets buckets = new Layout.Buckets(key.columns, count(key));
      String suffix = "_by_" + String.join("_", key.columns).replaceAll("\\W", "_");
      // Two folders may end in the same name.
      suffix +=
          copies.containsValue(Quoting.dottedName(table.nameWith(suffix))) ? copies.size() : "";
      commands.add(ApplyCommand.of(table, buckets, suffix, key.settings));
      if (format == TableFormat.ICEBERG) {
        statements.addAll(LayoutSql.bucketIceberg(table.catalog(), table.sql(), buckets));
      } else {
        String copy = Quoting.dottedName(table.nameWith(suffix));
        statements.add(LayoutSql.bucketParquet(table, copy, buckets));
        copies.put(table.label(), copy);
      }
    }
    return new Advice.Steps(statements, commands, jobSettings(), copies);
  }

  private Map<String, String> jobSettings() {
    Map<String, String> needed = new LinkedHashMap<>();
    if (format == TableFormat.ICEBERG) {
      needed.put("spark.sql.sources.v2.bucketing.enabled", "true");
      if (settings.isAtLeast(3, 4)) {
        needed.put("spark.sql.sources.v2.bucketing.pushPartValues.enabled", "true");
      }
      needed.put("spark.sql.requireAllClusterKeysForCoPartition", "false");
      needed.put("spark.sql.iceberg.planning.preserve-data-grouping", "true");
    } else if (keys.stream().map(this::count).distinct().count() > 1) {
      needed.put("spark.sql.bucketing.coalesceBucketsInJoin.enabled", "true");
    }
    return needed;
  }

  private static String describe(List<JoinedKey> keys) {
    return keys.stream()
        .map(key -> "%s on (%s)".formatted(key.table.label(), LayoutSql.list(key.columns)))
        .collect(joining(" and "));
  }
}
