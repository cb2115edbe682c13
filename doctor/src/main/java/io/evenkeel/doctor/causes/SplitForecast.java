package io.evenkeel.doctor.causes;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.JoinHints;
import io.evenkeel.core.plan.JoinInput;
import io.evenkeel.core.plan.JoinLayout;
import io.evenkeel.core.plan.JoinNode;
import io.evenkeel.core.plan.KeyCensus;
import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.core.plan.PlannerLimits;
import io.evenkeel.core.plan.Residual;
import io.evenkeel.core.plan.StagePlanner;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.core.statistics.MapSummary;
import io.evenkeel.core.statistics.StatisticsMerger;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Skew;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Has Evenkeel's planner lay out a skewed join, from statistics made of the log's figures. */
final class SplitForecast {
  /** The planner cuts between map tasks, and more than this many change its answer little. */
  private static final int MAX_MAPPERS = 64;

  /** A stage with more partitions is shown to the planner with this many, each a little larger. */
  private static final int MAX_PARTITIONS = 10_000;

  private SplitForecast() {}

  static JoinLayout layOut(JoinRun run, Skew skew, PlannerLimits limits) {
    int partitions =
        Math.max(3, Math.min(MAX_PARTITIONS, run.input(run.largerSide()).partitions()));
    int[] hot =
        IntStream.concat(
                IntStream.of(skew.worst()),
                IntStream.range(0, run.stage().size()).filter(skew::isHot))
            .distinct()
            .limit(partitions / 2)
            .toArray();
    List<PartitionRange> ranges = new ArrayList<>(PartitionRange.eachOf(hot.length));
    ranges.add(new PartitionRange(hot.length, partitions));
    JoinNode node =
        new JoinNode(
            run.join().type().output(),
            run.join().condition().isEmpty() ? Residual.NONE : Residual.TESTED,
            describe(run, Side.LEFT, hot, partitions),
            describe(run, Side.RIGHT, hot, partitions),
            veto(run),
            JoinHints.NONE);
    KeyCensus.Counter noCounts = requests -> Collections.nCopies(requests.size(), Map.of());
    StagePlanner planner = new StagePlanner(node, partitions, limits, noCounts);
    return requireNonNull(planner.layOut(ranges).get(node));
  }

  private static Optional<Reason> veto(JoinRun run) {
    if (!run.settings().evenkeel().get(Setting.SKEW_SPLIT)) {
      return Optional.of(Reason.SKEW_SWITCHED_OFF);
    }
    return isBelowUncutWindow(run) ? Optional.of(Reason.SKEW_KEPT_FOR_PARENT) : Optional.empty();
  }

  /**
   * A join is split below a window only if that is cut too, which a join or a limit above the
   * window prevents. An aggregate merges the pieces, so nothing above it matters.
   */
  private static boolean isBelowUncutWindow(JoinRun run) {
    return run.join().node().consumersInStage().stream()
        .takeWhile(node -> !node.isAggregate() && !node.isUnion())
        .dropWhile(node -> !node.isWindow())
        .anyMatch(node ->
            node.isLimit()
                || Join.isShuffled(node)
                || (node.isWindow()
                    && !node.limitsWindow()
                    && Forecasts.windowRefusal(node, run.settings()).isPresent()));
  }

  /**
   * A log has figures by task, not by partition or key. So each hot task stands for one partition
   * with one key, and the other rows are shared evenly among the other partitions.
   */
  private static JoinInput describe(JoinRun run, Side side, int[] hot, int partitions) {
    InputRun input = run.input(side);
    if (!input.isPlainShuffle()) {
      return new JoinInput.Computed((double) input.totalRows().orElse(input.rows().sum()));
    }
    int mappers = Math.max(1, Math.min(MAX_MAPPERS, input.mappers()));
    long allRows = input.rows().sum();
    long rowBytes = input.exchanged(Metric.DATA_SIZE) / Math.max(1, allRows);
    long[] rows = new long[partitions + 1];
    long otherRows = allRows - IntStream.of(hot).mapToLong(input.rows()::get).sum();
    Arrays.fill(rows, hot.length, partitions, otherRows / (partitions - hot.length));
    long[] prints = new long[hot.length];
    long[] keyRows = new long[hot.length];
    for (int i = 0; i < hot.length; i++) {
      rows[i] = input.rows().get(hot[i]);
      prints[i] = KeyPrint.of(i, 0);
      keyRows[i] = rowsOfKey(run, side, hot[i]);
    }
    StatisticsMerger merger = new StatisticsMerger(mappers, partitions + 1);
    long[] share = LongStream.of(rows).map(count -> (count + mappers - 1) / mappers).toArray();
    long[] bytes = LongStream.of(share).map(count -> count * rowBytes).toArray();
    for (int mapper = 0; mapper < mappers; mapper++) {
      merger.add(new MapSummary(mapper, share, bytes, mapper == 0 ? prints : new long[0], keyRows));
    }
    return new JoinInput.Shuffled(merger.snapshot(), JoinInput.Shuffled.NO_PARTITION, true);
  }

  /** All of the larger side's rows, and on the other as many as make the task's output. */
  private static long rowsOfKey(JoinRun run, Side side, int task) {
    long own = run.input(side).rows().get(task);
    long other = run.input(side.other()).rows().get(task);
    boolean isLarger = own > other || (own == other && side == Side.LEFT);
    return Math.max(1, isLarger ? own : Math.min(own, run.output().get(task) / Math.max(1, other)));
  }
}
