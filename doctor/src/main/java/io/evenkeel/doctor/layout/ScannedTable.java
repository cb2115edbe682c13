package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.run.QueryRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One table with the sums of all its scans, and the clustering that would let them skip most. */
final class ScannedTable {
  private static final double MOST_SHARE_KEPT = 0.1;
  private static final String COPY_SUFFIX = "_clustered";

  /** A table that may be far larger than its scans show must not be cut into tiny files. */
  private static final long LEAST_UNKNOWN_BYTES = Layout.Clusters.PIECES * 32 * SparkSettings.MB;

  private final StoredTable table;
  private final SparkSettings settings;

  /** The time spent on rows that were then dropped, by the columns of the filter. */
  private final Map<List<String>, Saving> wasteByFilter = new HashMap<>();

  private final Set<List<String>> filtersOfLargestScans = new HashSet<>();
  private long mostBytesRead;
  private long rowsRead;
  private long rowsKept;

  ScannedTable(StoredTable table, SparkSettings settings) {
    this.table = table;
    this.settings = settings;
  }

  void add(QueryRun query, TableScan scan) {
    Optional<ScanFilter> filter = ScanFilter.above(scan);
    long bytes = query.total(scan.node(), Metric.FILE_BYTES);
    if (bytes > mostBytesRead) {
      mostBytesRead = bytes;
      filtersOfLargestScans.clear();
    }
    // Otherwise the log cannot tell which part of the filter dropped the rows.
    if (filter.isPresent() && filter.get().onlyCompares()) {
      addWaste(query, filter.get());
      if (bytes == mostBytesRead) {
        filtersOfLargestScans.add(filter.get().columns());
      }
    }
  }

  Optional<Advice> advise(Tolerance tolerance) {
    List<String> columns = costliestColumns();
    return IntStream.rangeClosed(1, columns.size())
        .mapToObj(count -> new Layout.Clusters(columns.subList(0, count)))
        .max(Comparator.comparingDouble(clusters -> saving(clusters).millis()))
        // Nothing but its name shows in a log that a table is clustered already.
        .filter(best -> saving(best).pays(tolerance) && !table.id().endsWith(COPY_SUFFIX))
        .map(this::advice);
  }

  private void addWaste(QueryRun query, ScanFilter filter) {
    long read = query.rows(filter.scan().node()).orElse(0);
    long kept = query.total(filter.node(), Metric.OUTPUT_ROWS);
    if (read == 0 || (double) kept > MOST_SHARE_KEPT * (double) read) {
      return;
    }
    double millis =
        query
            .stageOf(filter.scan().node())
            .map(stage -> stage.shareOfRowsRead(read) * (double) stage.ownMillis())
            .orElse(0.0);
    Saving waste = new Saving(millis, query.query().millis(), 1);
    wasteByFilter.merge(
        filter.columns(), waste.times(1 - (double) kept / (double) read), Saving::plus);
    rowsRead += read;
    rowsKept += kept;
  }

  private List<String> costliestColumns() {
    Map<String, Double> wasteByColumn = new TreeMap<>();
    wasteByFilter.forEach((columns, waste) ->
        columns.forEach(column -> wasteByColumn.merge(column, waste.millis(), Double::sum)));
    return wasteByColumn.entrySet().stream()
        .sorted(Map.Entry.<String, Double>comparingByValue().reversed())
        .map(Map.Entry::getKey)
        .limit(Layout.Clusters.MAX_COLUMNS)
        .toList();
  }

  /** Any column of a filter may be the one that drops the rows, so each earns an equal part. */
  private Saving saving(Layout.Clusters clusters) {
    Saving sum = Saving.NONE;
    for (Map.Entry<List<String>, Saving> waste : wasteByFilter.entrySet()) {
      long served = waste.getKey().stream().filter(clusters.columns()::contains).count();
      if (served > 0) {
        sum = sum.plus(waste.getValue().times((double) served / waste.getKey().size()));
      }
    }
    return sum.times(1 - clusters.leastShareRead());
  }

  private Advice advice(Layout.Clusters clusters) {
    List<String> warnings = new ArrayList<>();
    List<String> statements =
        table.format() == TableFormat.PARQUET ? List.of() : statements(clusters, warnings);
    return new Advice(
        Advice.Kind.CLUSTER,
        "Cluster %s on (%s).".formatted(table.label(), LayoutSql.list(clusters.columns())),
        List.of(table.label()),
        saving(clusters).wholeMillis(),
        "Filters kept %s of the %s rows that their scans read."
            .formatted(Units.count(rowsKept), Units.count(rowsRead)),
        warnings,
        new Advice.Steps(
            statements,
            List.of(ApplyCommand.of(table, clusters, COPY_SUFFIX, settings)),
            Map.of(),
            statements.isEmpty() ? Map.of(table.label(), table.pathWith(COPY_SUFFIX)) : Map.of()));
  }

  private List<String> statements(Layout.Clusters clusters, List<String> warnings) {
    long bytes = mostBytesRead;
    // Filters on different columns that read the very same bytes have skipped no file.
    if (bytes == 0 || filtersOfLargestScans.size() < 2) {
      bytes = Math.max(bytes, LEAST_UNKNOWN_BYTES);
      warnings.add(
          "The scans may have skipped files, so the log shows neither the table's size nor whether"
              + " it is clustered already. A table of a few files needs a smaller file size.");
    }
    if (table.format() == TableFormat.ICEBERG) {
      if (clusters.columns().size() > 1) {
        warnings.add(
            "Iceberg's Z-order interleaves the values' bits, so a column with a far narrower range"
                + " than another gains little.");
      }
      return LayoutSql.clusterIceberg(table.catalog(), table.sql(), clusters, bytes);
    } else if (table.isPartitioned() || !settings.isAtLeast(3, 5)) {
      return LayoutSql.zOrderDelta(table.sql(), clusters, bytes);
    }
    warnings.add("CLUSTER BY upgrades the table's protocol, which shuts out older writers.");
    String alter = "ALTER TABLE %s %s".formatted(table.sql(), LayoutSql.clusterBy(clusters));
    return Stream.concat(Stream.of(alter), LayoutSql.optimizeDelta(table.sql(), bytes).stream())
        .toList();
  }
}
