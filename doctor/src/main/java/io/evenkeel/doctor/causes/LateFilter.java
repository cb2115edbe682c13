package io.evenkeel.doctor.causes;

import static java.util.stream.Collectors.joining;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Rewrites;
import io.evenkeel.doctor.plan.Column;
import io.evenkeel.doctor.plan.JoinType;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import io.evenkeel.doctor.plan.Relation;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Rows or columns that are shuffled into a join, and dropped by it or just after it. */
final class LateFilter {
  private static final double LEAST_DROPPED = 0.9;

  /** As many keys make a hash table of about the size that is safe to broadcast. */
  private static final long MOST_BROADCAST_KEYS = 2_000_000;

  private static final long WIDE_ROW_BYTES = 256;

  /** Functions that give a small value, however large their argument. */
  private static final Pattern SHRINKING =
      Pattern.compile(
          "(length|size|hash|xxhash64|crc32|md5|sha1|sha2|get_json_object|regexp_extract|substr|substring|Contains|StartsWith|isnull|isnotnull)\\(.*");

  private LateFilter() {}

  static Optional<Finding> find(JoinRun run) {
    Side side = run.largerSide();
    if (!run.shufflesBothSides()
        || run.outputRows().isEmpty()
        || run.input(side).isRepartitioned()) {
      return Optional.empty();
    }
    return byFilter(run, side).or(() -> byJoin(run, side)).or(() -> byProjection(run, side));
  }

  static boolean canFilterByKeys(JoinRun run, Side side) {
    JoinType type = run.join().type();
    return type.canBeWritten()
        && !type.output().emitsUnmatched(side)
        && run.input(side.other()).totalRows().orElse(Long.MAX_VALUE) <= MOST_BROADCAST_KEYS;
  }

  /** At least this share of a side's rows has no partner, where the output tells. */
  static double unmatchedShare(JoinRun run, Side side) {
    boolean outputTells = run.join().type().output().emitsAllPairs() || side == Side.LEFT;
    return outputTells && run.join().condition().isEmpty() && run.outputRows().isPresent()
        ? Math.max(
            0, 1 - (double) run.output().sum() / (double) Math.max(1, run.input(side).rows().sum()))
        : 0;
  }

  private static Optional<Finding> byJoin(JoinRun run, Side side) {
    double dropped = unmatchedShare(run, side);
    if (dropped < LEAST_DROPPED || !canFilterByKeys(run, side)) {
      return Optional.empty();
    }
    String evidence =
        "%s rows of the %s side are shuffled, and at least %s of them find no partner."
            .formatted(
                Units.count(run.input(side).rows().sum()),
                Units.side(side),
                Units.percent(dropped));
    return finding(run, side, dropped, evidence, Rewrites.filterByKeys(run.join(), side));
  }

  /** A filter on a side that the join pads with NULLs cannot move, as in {@code r.key IS NULL}. */
  private static Optional<Finding> byFilter(JoinRun run, Side side) {
    Optional<PlanNode> filter =
        run.join().node().consumersInStage().stream()
            .dropWhile(PlanNode::isProjection)
            .findFirst()
            .filter(node -> node.name().equals("Filter"))
            .filter(node -> columnIds(run, side).containsAll(PlanText.columnIds(node.text())));
    if (filter.isEmpty() || run.join().type().output().emitsUnmatched(side.other())) {
      return Optional.empty();
    }
    long kept = run.query().total(filter.get(), Metric.OUTPUT_ROWS);
    double dropped = 1 - (double) kept / (double) run.output().sum();
    if (!(dropped >= LEAST_DROPPED)) {
      return Optional.empty();
    }
    String evidence =
        "A filter after the join keeps %s of %s rows, though it reads only the %s side. Spark does not move a filter that is not deterministic."
            .formatted(Units.count(kept), Units.count(run.output().sum()), Units.side(side));
    Fix fix =
        Fix.advice("Apply the filter to the %s side before the join.".formatted(Units.side(side)));
    return finding(run, side, dropped, evidence, fix);
  }

  private static Optional<Finding> byProjection(JoinRun run, Side side) {
    InputRun input = run.input(side);
    long rowBytes = input.exchanged(Metric.DATA_SIZE) / Math.max(1, input.rows().sum());
    Optional<PlanNode> projection = run.join().node().consumer().filter(PlanNode::isProjection);
    Set<Long> compared = PlanText.columnIds(run.join().node().text());
    List<Column> wide =
        Relation.of(input.node()).columns().stream()
            .filter(column -> !column.isFixedWidth() && !compared.contains(column.id()))
            .toList();
    if (rowBytes < WIDE_ROW_BYTES || projection.isEmpty() || wide.isEmpty()) {
      return Optional.empty();
    }
    Set<Long> wideIds = wide.stream().map(Column::id).collect(Collectors.toSet());
    Set<Long> ownIds = columnIds(run, side);
    List<String> uses =
        PlanText.firstList(projection.get().arguments()).stream()
            .filter(item ->
                item.startsWith("...") || !Collections.disjoint(PlanText.columnIds(item), wideIds))
            .map(item -> PlanText.split(item, " AS ").get(0))
            .toList();
    if (uses.isEmpty()
        || !uses.stream()
            .allMatch(use ->
                SHRINKING.matcher(use).matches() && ownIds.containsAll(PlanText.columnIds(use)))) {
      return Optional.empty();
    }
    String names = wide.stream().map(Column::name).collect(joining(", "));
    String evidence =
        "The %s side's rows are %s wide in the shuffle, and straight after the join %s is reduced to a small value."
            .formatted(Units.side(side), Units.bytes(rowBytes), names);
    Fix fix =
        Fix.advice(
            "Compute %s before the join, and leave %s out of it."
                .formatted(PlanText.withoutIds(String.join(", ", uses)), names));
    return finding(
        run,
        side,
        1 - (double) (Long.BYTES * (ownIds.size() + 1L)) / (double) rowBytes,
        evidence,
        fix);
  }

  private static Set<Long> columnIds(JoinRun run, Side side) {
    return Relation.of(run.join().input(side)).columns().stream()
        .map(Column::id)
        .collect(Collectors.toSet());
  }

  private static Optional<Finding> finding(
      JoinRun run, Side side, double dropped, String evidence, Fix fix) {
    double lost = Math.max(0, dropped) * Costs.shuffleMillis(run, side);
    return Optional.of(
        Finding.of(Cause.LATE_FILTER, (long) lost, evidence, List.of(fix.saving(lost))));
  }
}
