package io.evenkeel.doctor.layout;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.JoinType;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.QueryRun;
import io.evenkeel.doctor.run.StageRun;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BinaryOperator;
import java.util.function.Consumer;

/**
 * Finds the plans that show an estimate to have been far off. A log holds no estimates, but without
 * column statistics Spark takes every filter and join to keep all its rows. That does harm where a
 * join that drops most rows runs late, and where a side that a filter makes small is not broadcast.
 */
final class MissingStatistics implements Adviser {
  private static final int FAR_OFF_FACTOR = 10;

  /** In a better order the earlier joins would still read their tables. */
  private static final double AVOIDABLE_SHARE = 0.5;

  /**
   * @param joins those whose keys need statistics
   * @param scans all of which need them for the plan to change
   */
  private record Misestimate(
      double millis, String evidence, List<Join> joins, List<PlanNode> scans) {}

  /** Two joins of one chain may both be late, but they lose the same time. */
  private static final BinaryOperator<Misestimate> COSTLIER =
      BinaryOperator.maxBy(Comparator.comparingDouble(Misestimate::millis));

  private final Map<Set<String>, TableSet> sets = new LinkedHashMap<>();

  @Override
  public void observe(QueryRun query) {
    Map<Set<String>, Misestimate> worst = new LinkedHashMap<>();
    for (JoinRun join : query.joins()) {
      for (Side side : Side.values()) {
        Optional<Misestimate> found = lateJoin(join, side).or(() -> unexpectedlySmall(join, side));
        found
            .flatMap(MissingStatistics::tableIds)
            .ifPresent(ids -> worst.merge(ids, found.orElseThrow(), COSTLIER));
      }
    }
    worst.forEach(
        (ids, found) -> sets.computeIfAbsent(ids, any -> new TableSet()).add(query, found));
  }

  @Override
  public List<Advice> advise(Tolerance tolerance, Consumer<String> notes) {
    return sets.values().stream()
        .filter(set -> set.saving.pays(tolerance))
        .map(TableSet::advice)
        .toList();
  }

  /** An inner join that keeps few of the rows that the inner joins before it made. */
  private static Optional<Misestimate> lateJoin(JoinRun join, Side side) {
    QueryRun query = join.query();
    List<Join> earlier = chain(join.input(side).node());
    if (!isInner(join.join()) || earlier.isEmpty() || join.outputRows().isEmpty()) {
      return Optional.empty();
    }
    long made = query.rows(earlier.get(0).node()).orElse(0);
    long kept = join.outputRows().getAsLong();
    if (made == 0 || kept > made / FAR_OFF_FACTOR) {
      return Optional.empty();
    }
    long earlierMillis =
        earlier.stream()
            .filter(before -> before.broadcastSide().isEmpty())
            .flatMap(before -> query.stageOf(before.node()).stream())
            .map(StageRun::stage)
            .distinct()
            .mapToLong(stage -> query.run(stage).ownMillis())
            .sum();
    // Spark reorders a chain only if it has the row count of every table in it.
    PlanNode top = join.join().node();
    while (top.consumer().filter(MissingStatistics::isInChain).isPresent()) {
      top = top.consumer().orElseThrow();
    }
    return Optional.of(
        new Misestimate(
            AVOIDABLE_SHARE * (double) earlierMillis * (1 - (double) kept / (double) made),
            "Joins made %s rows, of which a later join kept %s. With statistics Spark can run that one first."
                .formatted(Units.count(made), Units.count(kept)),
            chain(top),
            top.leaves()));
  }

  /** A filtered table that was small enough to broadcast, when both sides had been shuffled. */
  private static Optional<Misestimate> unexpectedlySmall(JoinRun join, Side side) {
    QueryRun query = join.query();
    Optional<PlanNode> own = shuffleOf(join.input(side).node());
    Optional<PlanNode> other = shuffleOf(join.input(side.other()).node());
    List<PlanNode> scans = join.input(side).node().leaves();
    if (own.isEmpty() || other.isEmpty() || scans.size() > 1) {
      return Optional.empty();
    }
    long realBytes = query.total(own.get(), Metric.DATA_SIZE);
    long fileBytes = query.total(scans.get(0), Metric.FILE_BYTES);
    boolean isFiltered =
        TableScan.of(scans.get(0))
            .flatMap(ScanFilter::above)
            .filter(ScanFilter::onlyCompares)
            .isPresent();
    if (!isFiltered
        || !join.join().type().canBroadcast(side)
        || realBytes > Math.min(join.settings().broadcastBytes(), fileBytes / FAR_OFF_FACTOR)) {
      return Optional.empty();
    }
    return Optional.of(
        new Misestimate(
            Shuffles.millis(join, other.get()),
            "A filter left %s of %s of files, but the other side had been shuffled by then. With statistics Spark can plan a broadcast."
                .formatted(Units.bytes(realBytes), Units.bytes(fileBytes)),
            List.of(join.join()),
            scans));
  }

  /** The inner joins that Spark may reorder at and under a node, the last to run first. */
  private static List<Join> chain(PlanNode node) {
    List<Join> joins = new ArrayList<>();
    if (isInChain(node)) {
      Join.of(node).ifPresent(joins::add);
      node.inputs().forEach(input -> joins.addAll(chain(input)));
    }
    return joins;
  }

  private static boolean isInChain(PlanNode node) {
    return node.onlyMovesRows()
        || node.name().matches("Project|EvenkeelKeyFilter")
        || Join.of(node).filter(MissingStatistics::isInner).isPresent();
  }

  private static boolean isInner(Join join) {
    return join.type() == JoinType.INNER && !join.leftKeys().isEmpty();
  }

  /** Also under the broadcast that AQE may have made of it. */
  private static Optional<PlanNode> shuffleOf(PlanNode input) {
    PlanNode node = input;
    while (!node.isShuffle() && node.onlyMovesRows() && node.inputs().size() == 1) {
      node = node.inputs().get(0);
    }
    return Optional.of(node).filter(PlanNode::isShuffle);
  }

  /** Empty unless all are Parquet: Spark cannot ANALYZE a Delta or Iceberg table. */
  private static Optional<Set<String>> tableIds(Misestimate found) {
    Set<String> ids = new TreeSet<>();
    for (PlanNode node : found.scans) {
      Optional<StoredTable> table = TableScan.of(node).map(TableScan::table);
      if (table.isEmpty() || table.get().format() != TableFormat.PARQUET) {
        return Optional.empty();
      }
      ids.add(table.get().id());
    }
    return Optional.of(ids);
  }

  /** Tables that need statistics together. */
  private static final class TableSet {
    final SortedMap<StoredTable, Set<String>> columns =
        new TreeMap<>(Comparator.comparing(StoredTable::id));
    Saving saving = Saving.NONE;
    String evidence = "";

    void add(QueryRun query, Misestimate found) {
      saving = saving.plus(new Saving(found.millis, query.query().millis(), 1));
      evidence = found.evidence;
      for (PlanNode node : found.scans) {
        TableScan scan = TableScan.of(node).orElseThrow();
        columns
            .computeIfAbsent(scan.table(), any -> new TreeSet<>())
            .addAll(ScanFilter.above(scan).map(ScanFilter::columns).orElse(List.of()));
      }
      for (Join join : found.joins) {
        for (Side side : Side.values()) {
          join.keys(side).forEach(key -> Origin.of(key, join.input(side)).ifPresent(this::addKey));
        }
      }
    }

    private void addKey(Origin key) {
      Optional.ofNullable(columns.get(key.scan().table())).ifPresent(own -> own.add(key.column()));
    }

    Advice advice() {
      List<String> statements = new ArrayList<>();
      Map<String, String> registered = new LinkedHashMap<>();
      columns.forEach((table, names) -> {
        String name = Quoting.dottedName(table.nameWith(""));
        if (table.name().isEmpty()) {
          // Statistics live in a catalog. Two folders may end in the same name.
          name += registered.containsValue(name) ? registered.size() : "";
          registered.put(table.label(), name);
          statements.add(
              "CREATE TABLE %s USING parquet LOCATION %s"
                  .formatted(name, Quoting.sqlString(table.path())));
          if (table.isPartitioned()) {
            statements.add(LayoutSql.recoverPartitions(name));
          }
        }
        statements.add(
            "ANALYZE TABLE %s COMPUTE STATISTICS%s"
                .formatted(name, names.isEmpty() ? "" : " FOR COLUMNS " + LayoutSql.list(names)));
      });
      Map<String, String> settings = new LinkedHashMap<>();
      settings.put("spark.sql.cbo.enabled", "true");
      settings.put("spark.sql.cbo.joinReorder.enabled", "true");
      List<String> tables = columns.keySet().stream().map(StoredTable::label).toList();
      return new Advice(
          Advice.Kind.STATISTICS,
          "Collect statistics on %s.".formatted(String.join(", ", tables)),
          tables,
          saving.wholeMillis(),
          evidence,
          List.of("A write to a table drops its statistics, so analyze it again after each."),
          new Advice.Steps(statements, List.of(), settings, registered));
    }
  }
}
