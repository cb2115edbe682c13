package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A broadcast that should have happened, and one that should not. */
final class Broadcasts {
  /** A broadcast pays when it keeps this many times its own size from being shuffled. */
  static final int LEAST_SIZE_RATIO = 10;

  /** Even a tiny hash table reports a whole page, of up to 64 MB. */
  private static final long OVERSIZED_BYTES = 256 * SparkSettings.MB;

  private static final Pattern FAILURE =
      Pattern.compile(
          "Cannot broadcast the table|to build and broadcast the table|Could not execute broadcast");

  private Broadcasts() {}

  /** Whether a shuffled join's side is small enough to broadcast, and the other worth sparing. */
  static boolean isMuchSmaller(JoinRun run, Side side) {
    return run.shufflesBothSides()
        && Costs.isSmall(run.input(side))
        && !run.input(side.other()).isRepartitioned()
        && LEAST_SIZE_RATIO * run.input(side).exchanged(Metric.DATA_SIZE)
            <= run.input(side.other()).exchanged(Metric.DATA_SIZE);
  }

  static Optional<Finding> missed(JoinRun run) {
    Side large = run.largerSide();
    // An operator above that uses the join's partitioning would need the same shuffle anyway.
    if (!run.join().isSparksShuffledJoin()
        || !run.join().type().canBroadcast(large.other())
        || !isMuchSmaller(run, large.other())
        || AqeChecks.keyedConsumer(run.join()).filter(node -> !node.isAggregate()).isPresent()) {
      return Optional.empty();
    }
    long smallBytes = run.input(large.other()).exchanged(Metric.DATA_SIZE);
    long largeBytes = run.input(large).exchanged(Metric.DATA_SIZE);
    long limit = run.settings().broadcastBytes();
    String evidence =
        "The %s side takes %s, yet the other side's %s were shuffled to meet it. %s"
            .formatted(
                Units.side(large.other()),
                Units.bytes(smallBytes),
                Units.bytes(largeBytes),
                limit < 0
                    ? SparkSettings.BROADCAST + " is -1, which forbids broadcasts."
                    : "Spark broadcasts by itself only what it expects to be at most %s."
                        .formatted(Units.bytes(limit)));
    double lost = Costs.shuffleMillis(run, large);
    Fix fix = SimpleFixes.broadcast(run.join(), large.other(), smallBytes).saving(lost);
    return Optional.of(
        Finding.of(Cause.MISSED_BROADCAST, (long) lost, evidence, List.of(fix))
            .with("smallBytes", smallBytes)
            .with("largeBytes", largeBytes));
  }

  static Optional<Finding> oversized(JoinRun run) {
    Optional<Side> side =
        run.join().broadcastSide().filter(any -> !run.join().leftKeys().isEmpty());
    if (side.isEmpty() || run.input(side.get()).exchanged(Metric.DATA_SIZE) < OVERSIZED_BYTES) {
      return Optional.empty();
    }
    InputRun broadcast = run.input(side.get());
    long bytes = broadcast.exchanged(Metric.DATA_SIZE);
    long onDriver =
        broadcast.exchanged(Metric.BUILD_MILLIS) + broadcast.exchanged(Metric.BROADCAST_MILLIS);
    long waited = onDriver + broadcast.exchanged(Metric.COLLECT_MILLIS);
    long rows = broadcast.totalRows().orElse(0) + run.input(side.get().other()).rows().sum();
    String evidence =
        "The %s side takes %s in the memory of the driver and of every executor. The join waited %s for it, of which %s was the driver's work alone."
            .formatted(
                Units.side(side.get()),
                Units.bytes(bytes),
                Units.duration(waited),
                Units.duration(onDriver));
    double saved = (double) waited - Costs.shuffleMillis(rows, bytes, run.stage().slots());
    return Optional.of(
        Finding.of(
                Cause.OVERSIZED_BROADCAST,
                onDriver,
                evidence,
                List.of(byMeasuredSize().saving(saved)))
            .with("broadcastBytes", bytes));
  }

  /** A query that a broadcast ended has no task of the join to judge by. */
  static Optional<Finding> failed(Query query) {
    Matcher failure = FAILURE.matcher(query.error());
    if (!failure.find()) {
      return Optional.empty();
    }
    String evidence = "The query failed on a broadcast that was too large, or too slow to compute.";
    return Optional.of(
        Finding.of(Cause.OVERSIZED_BROADCAST, query.millis(), evidence, List.of(byMeasuredSize())));
  }

  private static Fix byMeasuredSize() {
    Map<String, String> settings = new LinkedHashMap<>();
    settings.put(SparkSettings.BROADCAST, "-1");
    settings.put(SparkSettings.ADAPTIVE_BROADCAST, "10MB");
    return SimpleFixes.settings(
        "Broadcast only what AQE has measured, and remove any broadcast hint on this join.",
        settings);
  }
}
