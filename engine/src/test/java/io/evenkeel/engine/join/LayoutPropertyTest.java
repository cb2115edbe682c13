package io.evenkeel.engine.join;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinHints;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.core.plan.JoinNode;
import io.evenkeel.core.plan.JoinTask;
import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.Residual;
import io.evenkeel.core.plan.Source;
import io.evenkeel.core.plan.StagePlanner;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.core.statistics.MapCounter;
import io.evenkeel.core.statistics.StatisticsMerger;
import io.evenkeel.engine.join.NestedLoop.Pair;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/**
 * Carries out the planner's layouts for random trees of joins on plain lists, and compares with the
 * unsplit joins. Every row is unique, so a pair that meets twice or never shows.
 */
class LayoutPropertyTest {
  private static final int PARTITIONS = 8;
  private static final int MAPPERS = 5;
  private static final int NULL_KEY_PARTITION = 2;

  private record Row(Integer key, int mapper, String id) {
    int partition() {
      return key == null ? NULL_KEY_PARTITION : key % PARTITIONS;
    }

    int writtenPartition() {
      return key == null ? PARTITIONS : partition();
    }
  }

  @Test
  void everyLayoutGivesTheRowsOfTheUnsplitJoin() {
    Set<String> seen = new HashSet<>();
    for (int seed = 0; seed < 1500; seed++) {
      Scenario scenario = new Scenario(new Random(seed));
      assertThat(ids(scenario.runLayout()))
          .as("seed %s", seed)
          .isEqualTo(ids(scenario.reference(scenario.top)));
      scenario.layouts.values().forEach(layout -> note(layout, seen));
    }
    assertThat(seen)
        .contains(
            "Slice", "Upstream", "Stashed", "Witnesses", "Nothing", "by content", "by mapper");
  }

  private static void note(JoinLayout layout, Set<String> seen) {
    for (JoinTask task : layout.tasks()) {
      for (Source source : List.of(task.left(), task.right())) {
        seen.add(source.getClass().getSimpleName());
        if (source instanceof Source.Slice slice) {
          seen.add(
              slice.share().count() > 1
                  ? "by content"
                  : slice.startMapper() > 0 ? "by mapper" : "whole");
        }
      }
    }
  }

  private static List<String> ids(List<Row> rows) {
    return rows.stream().map(Row::id).sorted().toList();
  }

  private static final class Scenario {
    private final Random random;
    private final IdentityHashMap<JoinInput, List<Row>> tables = new IdentityHashMap<>();
    private final IdentityHashMap<JoinNode, List<List<Row>>> results = new IdentityHashMap<>();
    private final List<PartitionRange> ranges;
    final JoinNode top;
    final IdentityHashMap<JoinNode, JoinLayout> layouts;

    Scenario(Random random) {
      this.random = random;
      top = join(0);
      PlannerLimits limits =
          new PlannerLimits(
              1 + random.nextInt(32), 1 + random.nextInt(10), 5 + random.nextInt(200));
      StagePlanner planner =
          new StagePlanner(
              top,
              PARTITIONS,
              limits,
              requests ->
                  requests.stream()
                      .map(request -> Map.of(request.keyPrints().get(0), (long) random.nextInt(50)))
                      .toList());
      List<PartitionRange> coalesced =
          random.nextBoolean()
              ? PartitionRange.eachOf(PARTITIONS)
              : List.of(new PartitionRange(0, 3), new PartitionRange(3, PARTITIONS));
      ranges = random.nextBoolean() ? planner.refine(coalesced) : coalesced;
      layouts = planner.layOut(ranges);
    }

    private JoinNode join(int depth) {
      // A full outer join has no partitioning, so no other join can follow it in its stage.
      List<JoinOutput> outputs =
          NestedLoop.SQL_JOINS.stream()
              .filter(output -> depth == 0 || !output.equals(JoinOutput.FULL_OUTER))
              .toList();
      return new JoinNode(
          outputs.get(random.nextInt(outputs.size())),
          List.of(Residual.values()).get(random.nextInt(3)),
          input(depth),
          input(depth),
          random.nextInt(10) == 0 ? Optional.of(Reason.SKEW_KEPT_FOR_PARENT) : Optional.empty(),
          random.nextInt(4) > 0
              ? JoinHints.NONE
              : new JoinHints(Optional.empty(), Set.of(random.nextInt(PARTITIONS + 1)), Set.of(1)));
    }

    private JoinInput input(int depth) {
      int kind = random.nextInt(depth == 0 ? 10 : 7);
      if (kind >= 7) {
        return kind == 9
            ? new JoinInput.Merged(join(depth + 1))
            : new JoinInput.Joined(join(depth + 1));
      }
      List<Row> rows = rows();
      // One time in three, the statistics are of quite other rows.
      JoinInput input =
          kind == 0
              ? new JoinInput.Computed(rows.size())
              : shuffled(random.nextInt(3) == 0 ? rows() : rows);
      tables.put(input, rows);
      return input;
    }

    private List<Row> rows() {
      int hotKey = random.nextInt(3);
      int hotPercent = random.nextInt(60);
      int nullPercent = random.nextBoolean() ? 3 : 40;
      boolean oneMapper = random.nextInt(3) == 0;
      List<Row> rows = new ArrayList<>();
      for (int i = random.nextInt(40); i > 0; i--) {
        boolean hot = random.nextInt(100) < hotPercent;
        Integer key =
            random.nextInt(100) < nullPercent
                ? null
                : Integer.valueOf(hot ? hotKey : random.nextInt(30));
        rows.add(
            new Row(key, hot && oneMapper ? 1 : random.nextInt(MAPPERS), tables.size() + "." + i));
      }
      return rows;
    }

    private JoinInput shuffled(List<Row> rows) {
      StatisticsMerger merger = new StatisticsMerger(MAPPERS, PARTITIONS + 1);
      for (int mapper = 0; mapper < MAPPERS; mapper++) {
        MapCounter counter = new MapCounter(mapper, PARTITIONS + 1);
        for (Row row : rows) {
          if (row.mapper() == mapper) {
            counter.countBatch(row.writtenPartition(), 1, 20);
            if (row.key() != null) {
              counter.sample(KeyPrint.of(row.partition(), (long) row.key() << 32));
            }
          }
        }
        merger.add(counter.summarize());
      }
      return new JoinInput.Shuffled(merger.snapshot(), NULL_KEY_PARTITION, random.nextInt(4) > 0);
    }

    List<Row> reference(JoinNode join) {
      List<List<Row>> sides = new ArrayList<>();
      for (Side side : Side.values()) {
        JoinInput input = join.input(side);
        sides.add(tables.containsKey(input) ? tables.get(input) : reference(lower(input)));
      }
      return rowsOf(join, pairs(join, join.output(), sides.get(0), sides.get(1)));
    }

    List<Row> runLayout() {
      return run(top).stream().flatMap(List::stream).toList();
    }

    /** The output of each task. */
    private List<List<Row>> run(JoinNode join) {
      if (!results.containsKey(join)) {
        results.put(
            join,
            layouts.get(join).tasks().stream().map(task -> rowsOf(join, run(join, task))).toList());
      }
      return results.get(join);
    }

    private List<Pair<Row>> run(JoinNode join, JoinTask task) {
      return pairs(
          join,
          task.output(),
          read(join, Side.LEFT, task.left()),
          read(join, Side.RIGHT, task.right()));
    }

    private List<Row> read(JoinNode join, Side side, Source source) {
      JoinLayout layout = layouts.get(join);
      return switch (source) {
        case Source.Slice slice ->
            tables.get(join.input(side)).stream().filter(row -> holds(slice, row)).toList();
        case Source.Upstream(int partition) -> upstream(join.input(side), partition);
        case Source.Stashed(int group) ->
            layout.stashes(side).get(group).stream()
                .flatMap(partition -> upstream(join.input(side), partition).stream())
                .toList();
        case Source.Witnesses(int group) ->
            layout.witnessTasks().stream()
                .filter(task -> task.group() == group)
                .flatMap(task -> run(join, task).stream())
                .map(pair -> side.pick(pair.left(), pair.right()))
                .toList();
        case Source.Nothing() -> List.of();
      };
    }

    private List<Row> upstream(JoinInput input, int partition) {
      if (input instanceof JoinInput.Joined joined) {
        return run(joined.join()).get(partition);
      }
      if (input instanceof JoinInput.Merged merged) {
        return layouts.get(merged.join()).tasksByRange().get(partition).stream()
            .flatMap(task -> run(merged.join()).get(task).stream())
            .toList();
      }
      return tables.get(input).stream()
          .filter(row -> ranges.get(partition).contains(row.partition()))
          .toList();
    }
  }

  private static JoinNode lower(JoinInput input) {
    return input instanceof JoinInput.Joined joined
        ? joined.join()
        : ((JoinInput.Merged) input).join();
  }

  private static boolean holds(Source.Slice slice, Row row) {
    return slice.contains(row.writtenPartition())
        && IntStream.range(slice.startMapper(), Math.min(MAPPERS, slice.endMapper()))
            .anyMatch(mapper -> mapper == row.mapper())
        && Math.floorMod(row.id().hashCode(), slice.share().count()) == slice.share().index();
  }

  private static List<Pair<Row>> pairs(
      JoinNode join, JoinOutput output, List<Row> left, List<Row> right) {
    return NestedLoop.join(
        output,
        left,
        right,
        (one, other) ->
            one.key() != null
                && one.key().equals(other.key())
                && (join.residual() == Residual.NONE
                    || Math.floorMod((one.id() + other.id()).hashCode(), 7) == 0));
  }

  private static List<Row> rowsOf(JoinNode join, List<Pair<Row>> pairs) {
    List<Row> rows = new ArrayList<>();
    for (Pair<Row> pair : pairs) {
      Pair<String> ids =
          new Pair<>(
              pair.left() == null ? null : pair.left().id(),
              pair.right() == null ? null : pair.right().id());
      rows.add(
          new Row(
              (pair.left() == null ? pair.right() : pair.left()).key(),
              0,
              "(" + ids.describe(join.output()) + ")"));
    }
    return rows;
  }
}
