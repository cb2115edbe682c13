package io.evenkeel.doctor.plan;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What a plan tells of the rows that enter one side of a join.
 *
 * @param tableName the dotted name of the one table that they come from, or empty
 * @param columns none if the plan does not list them all
 * @param scan present if the rows are exactly those of one scan of files that pass its filters
 */
public record Relation(String tableName, List<Column> columns, Optional<Scan> scan) {
  private static final Pattern TABLE =
      Pattern.compile("(?:Scan \\w++|BatchScan) (\\w++(?:\\.\\w++){0,8})");
  private static final Pattern ONE_PATH =
      Pattern.compile("InMemoryFileIndex(?:\\(1 paths\\))?\\[(?!.*(?:\\.\\.\\.|, ))(.+)]");

  /**
   * @param path empty unless the scan is of one file or folder whose format describes itself
   */
  public record Scan(String format, String path, List<Column> columns, List<String> filters) {}

  public static Relation of(PlanNode input) {
    List<PlanNode> leaves = input.leaves();
    Matcher table = TABLE.matcher(leaves.size() == 1 ? leaves.get(0).name() : "");
    String tableName = table.matches() ? table.group(1) : "";

    List<String> filters = new ArrayList<>();
    List<String> items = List.of();
    boolean computes = false;
    PlanNode node = input;
    for (; node.inputs().size() == 1; node = node.inputs().get(0)) {
      filters.addAll(filtersOf(node));
      if (node.name().equals("EvenkeelVectorPack")) {
        items = items.isEmpty() ? PlanText.firstList(node.arguments()) : items;
        computes |= PlanText.split(node.arguments(), ", ").size() > 2;
      } else if (node.isProjection()) {
        List<String> projected = PlanText.firstList(node.arguments());
        items = items.isEmpty() ? projected : items;
        computes |= projected.stream().anyMatch(item -> Column.ofPlain(item).isEmpty());
      } else if (!node.onlyMovesRows() && !node.name().matches("Filter|EvenkeelKeyFilter")) {
        break;
      }
    }
    boolean isFileScan = node.inputs().isEmpty() && !node.metadata("Location").isEmpty();
    List<Column> scanned = isFileScan ? scannedColumns(node) : List.of();
    List<Column> columns = items.isEmpty() ? scanned : typed(columns(items), scanned);
    return new Relation(
        tableName,
        columns,
        isFileScan && !computes ? Optional.of(scan(node, scanned, filters)) : Optional.empty());
  }

  /** The conditions that one operator tests its rows with, as printed. */
  public static List<String> filtersOf(PlanNode node) {
    if (node.name().equals("EvenkeelVectorPack")) {
      List<String> lists = PlanText.split(node.arguments(), ", ");
      return lists.size() > 1 ? PlanText.firstList(lists.get(1)) : List.of();
    }
    return node.name().equals("Filter") ? PlanText.operands(node.arguments(), "AND") : List.of();
  }

  /** The types of the columns that a scan reads from files, and so not from folders' names. */
  public static Map<String, String> typesInFiles(PlanNode scan) {
    // As brackets, the angles of nested types keep their commas inside.
    String schema = scan.metadata("ReadSchema").replace('<', '[').replace('>', ']');
    Map<String, String> types = new HashMap<>();
    for (String field : PlanText.firstList(schema)) {
      int colon = field.indexOf(':');
      types.put(field.substring(0, Math.max(0, colon)), field.substring(colon + 1));
    }
    return types;
  }

  /** The table's name without catalog and schema, or empty. */
  public String shortName() {
    return tableName.substring(tableName.lastIndexOf('.') + 1);
  }

  private static Scan scan(PlanNode node, List<Column> columns, List<String> filters) {
    filters.addAll(PlanText.firstList(node.metadata("PartitionFilters")));
    String format = node.metadata("Format").toLowerCase(Locale.ROOT);
    Matcher path = ONE_PATH.matcher(node.metadata("Location"));
    boolean describesItself = format.equals("parquet") || format.equals("orc");
    return new Scan(
        format, describesItself && path.matches() ? path.group(1) : "", columns, filters);
  }

  private static List<Column> scannedColumns(PlanNode scan) {
    List<Column> columns = columns(PlanText.firstList(scan.text()));
    Map<String, String> types = typesInFiles(scan);
    return columns.stream()
        .map(c -> new Column(c.name(), c.id(), types.getOrDefault(c.name(), c.type())))
        .toList();
  }

  /** Spark cuts long lists short, and a part of a list is of no use. */
  private static List<Column> columns(List<String> items) {
    List<Column> columns = items.stream().flatMap(item -> Column.of(item).stream()).toList();
    return columns.size() == items.size() ? columns : List.of();
  }

  private static List<Column> typed(List<Column> columns, List<Column> scanned) {
    Map<Long, Column> byId = new HashMap<>();
    scanned.forEach(column -> byId.put(column.id(), column));
    return columns.stream().map(column -> byId.getOrDefault(column.id(), column)).toList();
  }
}
