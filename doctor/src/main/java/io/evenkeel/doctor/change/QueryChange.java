package io.evenkeel.doctor.change;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Gain;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.QueryReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.Stream;

/** One query in two runs. */
public record QueryChange(QueryReport before, QueryReport after) {
  /** An operator of the first run, and the one that does its work in the second. */
  public record Pair(OperatorReport before, OperatorReport after) {}

  public record RowCount(String of, long before, long after) {}

  public long savedMillis() {
    return before.millis() - after.millis();
  }

  /** What the best fix for the worst finding was expected to save. */
  public Optional<Gain> predictedGain() {
    return before.findings().stream()
        .max(Comparator.comparingLong(Finding::lostMillis))
        .flatMap(Finding::gain);
  }

  /**
   * A rewrite may add a salt to the keys and put joins of its own below, so joins are matched from
   * the top, and by the columns that they still have.
   */
  public List<Pair> joins() {
    List<OperatorReport> olds = before.joins();
    List<OperatorReport> news = new ArrayList<>(after.joins());
    Collections.reverse(news);
    List<Pair> pairs = new ArrayList<>();
    for (int i = olds.size() - 1; i >= 0; i--) {
      OperatorReport old = olds.get(i);
      boolean isTheOnly = olds.size() == 1 && news.size() == 1;
      news.stream()
          .filter(join -> isTheOnly || hasKeysOf(join, old))
          .findFirst()
          .ifPresent(join -> {
            news.removeIf(other -> other.planLine() == join.planLine());
            pairs.add(0, new Pair(old, join));
          });
    }
    return pairs;
  }

  /**
   * Those that both logs have, and that a fix must not change. Joins below the top one are left
   * out, since filters and join order move rows between them.
   */
  public List<RowCount> rowCounts() {
    List<RowCount> counts = new ArrayList<>();
    // Once Evenkeel has begun an aggregate below a join, the join sees groups and not rows.
    boolean isThinned =
        Stream.concat(before.joins().stream(), after.joins().stream())
            .anyMatch(join -> join.evenkeel().savings().contains(Reason.AGGREGATED_EARLY.name()));
    List<Pair> joins = isThinned ? List.of() : joins();
    int top = before.joins().stream().mapToInt(OperatorReport::planLine).min().orElse(0);
    for (Pair join : joins.stream().filter(pair -> pair.before().planLine() == top).toList()) {
      addIfKnown(
          counts,
          ("join " + join.before().keys()).strip(),
          output(join.before()),
          output(join.after()));
    }
    addIfKnown(counts, "the result", before.resultRows(), after.resultRows());
    return counts;
  }

  public boolean rowCountsDiffer() {
    return rowCounts().stream().anyMatch(count -> count.before() != count.after());
  }

  /** How many more or fewer of each kind of operator the plan has, where both plans were kept. */
  public Map<String, Integer> planChanges() {
    Map<String, Integer> changes = new TreeMap<>();
    if (hasPlans()) {
      before.plan().forEach(line -> changes.merge(kind(line), -1, Integer::sum));
      after.plan().forEach(line -> changes.merge(kind(line), 1, Integer::sum));
    }
    changes.values().removeIf(count -> count == 0);
    return changes;
  }

  public boolean hasPlans() {
    return !before.plan().isEmpty() && !after.plan().isEmpty();
  }

  private static String kind(QueryReport.PlanLine line) {
    return line.text().startsWith("AQEShuffleRead")
        ? line.text()
        : line.text().split(" |\\((?!skew)", 2)[0];
  }

  private static boolean hasKeysOf(OperatorReport join, OperatorReport old) {
    return old.keys().isEmpty() ? join.keys().isEmpty() : names(join).containsAll(names(old));
  }

  private static List<String> names(OperatorReport join) {
    return List.of(join.keys().split("[\\[\\]=, ]+"));
  }

  private static OptionalLong output(OperatorReport join) {
    return join.joinRows().orElseThrow().output();
  }

  private static void addIfKnown(
      List<RowCount> counts, String of, OptionalLong was, OptionalLong is) {
    if (was.isPresent() && is.isPresent()) {
      counts.add(new RowCount(of, was.getAsLong(), is.getAsLong()));
    }
  }
}
