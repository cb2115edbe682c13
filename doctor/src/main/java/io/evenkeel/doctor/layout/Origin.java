package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.plan.Column;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The column of a table whose values reach an operator unchanged.
 *
 * @param route the operators that they pass, from the scan upwards
 */
record Origin(TableScan scan, String column, List<PlanNode> route) {
  /** Empty if the printed expression computes something, here or further down. */
  static Optional<Origin> of(String expression, PlanNode node) {
    return Column.ofPlain(expression).flatMap(column -> trace(column, node));
  }

  List<PlanNode> shuffles() {
    return route.stream().filter(PlanNode::isShuffle).toList();
  }

  /** Whether the table's buckets would still be its partitions, if its one shuffle were gone. */
  boolean keepsBuckets() {
    List<PlanNode> shuffles = shuffles();
    int shuffleAt = shuffles.isEmpty() ? 0 : route.indexOf(shuffles.get(0));
    return shuffles.size() <= 1
        && route.stream().noneMatch(PlanNode::isBroadcast)
        && route.stream().limit(shuffleAt).noneMatch(Join::isShuffled);
  }

  private static Optional<Origin> trace(Column column, PlanNode node) {
    if (node.inputs().isEmpty()) {
      return TableScan.of(node)
          .flatMap(scan -> scan.nameOf(column).map(name -> new Origin(scan, name, List.of())));
    }
    Optional<Column> below = passesColumnsOn(node) ? beforeAlias(column, node) : Optional.empty();
    for (PlanNode input : node.inputs()) {
      Optional<Origin> origin = below.flatMap(unaliased -> trace(unaliased, input));
      if (origin.isPresent()) {
        return Optional.of(origin.get().through(node));
      }
    }
    return Optional.empty();
  }

  private Origin through(PlanNode node) {
    return new Origin(scan, column, Stream.concat(route.stream(), Stream.of(node)).toList());
  }

  /** Any other way to make a column gives it a new id, which no scan has. */
  private static Optional<Column> beforeAlias(Column column, PlanNode node) {
    if (!node.isProjection()) {
      return Optional.of(column);
    }
    return PlanText.firstList(node.arguments()).stream()
        .filter(item -> Column.of(item).filter(made -> made.id() == column.id()).isPresent())
        .findFirst()
        .map(item -> Column.ofPlain(PlanText.split(item, " AS ").get(0)))
        .orElse(Optional.of(column));
  }

  private static boolean passesColumnsOn(PlanNode node) {
    return node.onlyMovesRows()
        || node.isAggregate()
        || node.isWindow()
        || node.name().matches("Project|Filter|Evenkeel(VectorPack|KeyFilter)")
        || Join.of(node).isPresent();
  }
}
