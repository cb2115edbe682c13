package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.plan.Column;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import io.evenkeel.doctor.plan.Relation;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The filter that stands right above a scan. */
record ScanFilter(TableScan scan, PlanNode node) {
  private static final List<String> COMPARISONS =
      List.of(" = ", " <=> ", " < ", " <= ", " > ", " >= ", " IN ", " INSET ");

  private static final String STARTS_WITH = "StartsWith";

  /** What Spark and Delta add by themselves. */
  private static final Pattern IMPLIED = Pattern.compile("isnotnull\\(|\\(__delta_internal");

  static Optional<ScanFilter> above(TableScan scan) {
    return scan.node().consumersInStage().stream()
        // With deletion vectors, Delta puts a projection below the filter.
        .filter(node -> !node.onlyMovesRows() && !node.isProjection())
        .findFirst()
        .filter(node -> !Relation.filtersOf(node).isEmpty())
        .map(node -> new ScanFilter(scan, node));
  }

  /** The columns that it compares with constants, in alphabetical order. */
  List<String> columns() {
    return conditions().flatMap(part -> comparedColumn(part).stream()).distinct().sorted().toList();
  }

  /** Whether it compares columns with constants, and does nothing else. */
  boolean onlyCompares() {
    return !columns().isEmpty() && conditions().allMatch(part -> comparedColumn(part).isPresent());
  }

  private Stream<String> conditions() {
    return Relation.filtersOf(node).stream().filter(part -> !IMPLIED.matcher(part).lookingAt());
  }

  /** Literals are printed without quotes, so only a name that the scan confirms is returned. */
  private Optional<String> comparedColumn(String condition) {
    List<Optional<String>> names =
        PlanText.operands(condition, "OR").stream()
            .flatMap(alternative -> PlanText.operands(alternative, "AND").stream())
            .map(comparison -> column(comparison).flatMap(scan::nameOf))
            .distinct()
            .toList();
    return names.size() == 1 ? names.get(0) : Optional.empty();
  }

  private static Optional<Column> column(String comparison) {
    if (PlanText.columnIds(comparison).size() != 1) {
      return Optional.empty();
    }
    Stream<List<String>> readings =
        comparison.startsWith(STARTS_WITH + "(")
            ? Stream.of(sides(comparison.substring(STARTS_WITH.length()), ", "))
            : COMPARISONS.stream().map(operator -> sides(comparison, operator));
    return readings
        .filter(sides -> sides.size() > 1)
        .flatMap(List::stream)
        .flatMap(side -> Column.ofPlain(side).stream())
        .findFirst();
  }

  private static List<String> sides(String comparison, String operator) {
    return PlanText.split(PlanText.withoutParentheses(comparison), operator);
  }
}
