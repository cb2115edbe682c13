package io.evenkeel.doctor.layout;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.QueryRun;
import io.evenkeel.doctor.run.UnclaimedDecisions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Finds the tables that are shuffled for joins, and groups those that meet on a key. */
final class Bucketing implements Adviser {
  private record KeyId(String table, List<String> columns) {}

  private final Map<KeyId, JoinedKey> keys = new LinkedHashMap<>();

  @Override
  public void observe(QueryRun query) {
    UnclaimedDecisions decisions = new UnclaimedDecisions(query.query());
    Set<Long> countedShuffles = new HashSet<>();
    for (JoinRun join : query.joins()) {
      List<HotKey> hotKeys =
          decisions.claim(join.join()).map(LoggedDecision::hotKeys).orElse(List.of());
      if (Join.isShuffled(join.join().node())) {
        observe(join, hotKeys, countedShuffles);
      }
    }
  }

  @Override
  public List<Advice> advise(Tolerance tolerance, Consumer<String> notes) {
    List<Advice> advice = new ArrayList<>();
    Set<JoinedKey> seen = new HashSet<>();
    for (JoinedKey first : keys.values()) {
      if (seen.add(first)) {
        List<JoinedKey> group = new ArrayList<>(List.of(first));
        for (int i = 0; i < group.size(); i++) {
          group.get(i).partners.stream().filter(seen::add).forEach(group::add);
        }
        new BucketGroup(group).advise(tolerance, notes).ifPresent(advice::add);
      }
    }
    return advice;
  }

  private void observe(JoinRun join, List<HotKey> hotKeys, Set<Long> countedShuffles) {
    Map<Side, List<Origin>> sides = new EnumMap<>(Side.class);
    for (Side side : Side.values()) {
      storedKey(join, side).ifPresent(origins -> sides.put(side, origins));
    }
    List<Integer> order = columnOrder(List.copyOf(sides.values()));
    List<JoinedKey> joined = new ArrayList<>();
    sides.forEach((side, origins) -> {
      TableScan scan = origins.get(0).scan();
      List<String> columns = order.stream().map(at -> origins.get(at).column()).toList();
      JoinedKey key =
          keys.computeIfAbsent(
              new KeyId(scan.table().id(), columns),
              id -> new JoinedKey(scan.table(), columns, join.settings()));
      key.addScan(join, scan);
      for (PlanNode shuffle : origins.get(0).shuffles()) {
        // A shuffle that is reused, or that serves a chain of joins, is paid for once.
        if (shuffle.metricId(Metric.RECORDS_WRITTEN).filter(countedShuffles::add).isPresent()) {
          key.addShuffle(join, side, shuffle, hotKeys);
        }
      }
      joined.add(key);
    });
    if (joined.size() == 2 && joined.get(0).table.format() == joined.get(1).table.format()) {
      joined.get(0).partners.add(joined.get(1));
      joined.get(1).partners.add(joined.get(0));
    }
  }

  /** Present if the side's key is distinct columns of one table, whose buckets would serve. */
  private static Optional<List<Origin>> storedKey(JoinRun join, Side side) {
    InputRun input = join.input(side);
    // Under a reused shuffle the columns have other ids than in the join.
    List<String> printed = input.isPlainShuffle() ? input.shuffleKeys() : join.join().keys(side);
    List<Origin> origins =
        printed.stream().flatMap(key -> Origin.of(key, input.node()).stream()).toList();
    boolean isStored =
        origins.size() == printed.size()
            && origins.stream().map(Origin::column).distinct().count() == printed.size()
            && origins.stream().map(Origin::scan).distinct().count() == 1;
    return isStored
            && printed.size() == join.join().keys(side).size()
            && origins.get(0).keepsBuckets()
            && !input.isRepartitioned()
        ? Optional.of(origins)
        : Optional.empty();
  }

  /**
   * Both tables must hash a key's columns in the same order, however a query lists them. Where a
   * side is bucketed, Spark has already put them in the order of its buckets.
   */
  private static List<Integer> columnOrder(List<List<Origin>> sides) {
    List<Origin> leader =
        sides.stream()
            .min(Comparator.comparing(side -> side.get(0).scan().table().id()))
            .orElse(List.of());
    boolean isFixed = sides.stream().anyMatch(side -> side.get(0).scan().buckets() > 0);
    return IntStream.range(0, leader.size())
        .boxed()
        .sorted(Comparator.comparing(at -> isFixed ? "" : leader.get(at).column()))
        .toList();
  }
}
