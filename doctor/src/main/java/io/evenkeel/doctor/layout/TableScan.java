package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.plan.Column;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import io.evenkeel.doctor.plan.Relation;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A scan of a Parquet, Delta or Iceberg table. */
record TableScan(PlanNode node, StoredTable table) {
  private static final Pattern PARQUET_INDEX = Pattern.compile("(InMemory|Catalog)FileIndex\\b");
  private static final Pattern DELTA_INDEX =
      Pattern.compile("(PreparedDelta|TahoeLog)FileIndex\\b");
  private static final Pattern LOCATION = Pattern.compile("\\w+(?:\\((\\d+) paths\\))?\\[(.+)]");

  /** Iceberg has described its scans in two ways. Both name the table. */
  private static final Pattern ICEBERG =
      Pattern.compile(
          "] (?:IcebergScan\\(table=([^,]++),|(\\S++) (?:\\(branch=\\S++ )?\\[filters=)");

  private static final Pattern BUCKETS = Pattern.compile("\\d+ out of (\\d{1,6})\\b");

  /** Spark would take these for a pattern, or has cut the path short. */
  private static final Pattern NO_PLAIN_PATH = Pattern.compile("[*?\\[\\]{}]|\\.\\.\\.$");

  private static final Pattern METADATA_COLUMN =
      Pattern.compile("file_(path|name|size|block_start|block_length|modification_time)");

  /** Empty for any other node, and for a table that no statement could name. */
  static Optional<TableScan> of(PlanNode node) {
    return table(node).filter(TableScan::isUsable).map(table -> new TableScan(node, table));
  }

  static boolean isOfUnknownTable(PlanNode node) {
    return table(node).filter(table -> !isUsable(table)).isPresent();
  }

  /** The table's own name for a column of the plan, if it is stored in this table's files. */
  Optional<String> nameOf(Column column) {
    Stream<String> listed =
        listedColumns(node).stream().filter(own -> own.id() == column.id()).map(Column::name);
    // Spark cuts the list short, but not the schema or the filters.
    Stream<String> filtered =
        PlanText.columnIds(node.metadata("DataFilters")).contains(column.id())
            ? Relation.typesInFiles(node).keySet().stream()
            : Stream.empty();
    return Stream.concat(listed, filtered)
        .filter(name -> name.equalsIgnoreCase(column.name()) && Quoting.isQuotable(name))
        .filter(name -> !table.partitionColumns().orElse(List.of()).contains(name))
        .findFirst();
  }

  /** Zero unless the plan makes use of the table's buckets. */
  int buckets() {
    Matcher count = BUCKETS.matcher(node.metadata("SelectedBucketsCount"));
    return count.lookingAt() ? Integer.parseInt(count.group(1)) : 0;
  }

  private static Optional<StoredTable> table(PlanNode node) {
    if (node.name().startsWith("BatchScan")) {
      return ICEBERG
          .matcher(node.text())
          .results()
          .findFirst()
          .map(found -> found.group(found.group(1) == null ? 2 : 1))
          .map(name -> new StoredTable(TableFormat.ICEBERG, name, "", Optional.empty()));
    }
    String location = node.metadata("Location");
    boolean isDelta = DELTA_INDEX.matcher(location).lookingAt();
    if (!node.metadata("Format").equals("Parquet")
        || !(isDelta || PARQUET_INDEX.matcher(location).lookingAt())) {
      return Optional.empty();
    }
    String name = node.name().replaceFirst("^Scan \\w+ ?", "");
    return Optional.of(
        new StoredTable(
            isDelta ? TableFormat.DELTA : TableFormat.PARQUET,
            name,
            folder(node, name),
            partitionColumns(node)));
  }

  private static boolean isUsable(StoredTable table) {
    return table.name().isEmpty()
        ? !table.path().isEmpty()
        : !table.name().contains("/")
            && Stream.of(table.name().split("\\.", -1)).allMatch(Quoting::isQuotable);
  }

  private static String folder(PlanNode scan, String tableName) {
    Matcher location = LOCATION.matcher(scan.metadata("Location"));
    if (!location.matches()) {
      return "";
    }
    String paths = location.group(2);
    boolean isOne =
        location.group(1) == null ? !paths.contains(", ") : location.group(1).equals("1");
    String path = isOne ? paths : "";
    if (!tableName.isEmpty()
        && location.group().startsWith("InMemory")
        && scan.metricId(Metric.TABLE_PARTITIONS).isPresent()) {
      // A catalog lists the partitions that passed the filter, and their names are its literals.
      int partitionAt =
          partitionColumns(scan).map(names -> paths.indexOf("/" + names.get(0) + "=")).orElse(-1);
      path = paths.substring(0, Math.max(0, partitionAt));
      path = path.contains(", ") ? "" : path;
    }
    return Quoting.isQuotable(path) && !NO_PLAIN_PATH.matcher(path).find() ? path : "";
  }

  /** A scan gives all of them, whichever the query reads. */
  private static Optional<List<String>> partitionColumns(PlanNode scan) {
    if (scan.metricId(Metric.TABLE_PARTITIONS).isEmpty()) {
      return Optional.of(List.of());
    }
    List<Column> listed = listedColumns(scan);
    Set<String> inFiles = Relation.typesInFiles(scan).keySet();
    List<String> names =
        listed.stream()
            .map(Column::name)
            .filter(name -> !inFiles.contains(name) && !METADATA_COLUMN.matcher(name).matches())
            .toList();
    boolean isWhole = listed.size() == PlanText.firstList(scan.text()).size();
    return isWhole && !names.isEmpty() && names.stream().allMatch(Quoting::isQuotable)
        ? Optional.of(names)
        : Optional.empty();
  }

  private static List<Column> listedColumns(PlanNode scan) {
    List<String> items = PlanText.firstList(scan.text());
    // An item that is no column is the start of a name with a comma, or ends a shortened list.
    return items.stream()
        .map(Column::ofPlain)
        .takeWhile(Optional::isPresent)
        .map(Optional::orElseThrow)
        .toList();
  }
}
