package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Check;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.JoinType;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.Skew;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Goes through the conditions of Spark's {@code OptimizeSkewedJoin} for one hot task. All are
 * checked, since a fix must clear every one that fails.
 */
final class AqeChecks {
  /** Hot rows that compress this many times better than the others hide in their bytes. */
  private static final int COMPRESSION_GAP = 4;

  private final JoinRun run;
  private final SparkSettings settings;
  private final Side side;
  private final InputRun input;
  private final Skew skew;
  private final List<Check> checks = new ArrayList<>();
  private final Set<Cause> failures = new LinkedHashSet<>();

  AqeChecks(JoinRun run, Side side, Skew skew) {
    this.run = run;
    this.side = side;
    this.skew = skew;
    settings = run.settings();
    input = run.input(side);
    checkSwitches();
    checkShape();
    checkType();
    if (input.shuffle().isPresent()) {
      checkStatistics();
      checkSizes();
    }
    checkConsumer();
  }

  List<Check> all() {
    return checks;
  }

  /** The most basic of the conditions that failed. */
  Optional<Cause> cause() {
    return failures.stream().findFirst();
  }

  boolean failed(Cause cause) {
    return failures.contains(cause);
  }

  long hotBytes() {
    return input.bytes().get(skew.worst());
  }

  /** Exact only where each task read one partition, and otherwise the mean of the others. */
  static long medianBytes(InputRun input, IntPredicate isHot) {
    Series bytes = input.bytes();
    if (bytes.size() == input.partitions()) {
      return Math.max(1, bytes.median());
    }
    if (2 * input.readerTotal(Metric.EMPTY_PARTITIONS) > input.partitions()) {
      return 1;
    }
    long[] hot = IntStream.range(0, bytes.size()).filter(isHot).mapToLong(bytes::get).toArray();
    long all = Math.max(bytes.sum(), input.exchanged(Metric.BYTES_WRITTEN));
    return Math.max(
        1, (all - LongStream.of(hot).sum()) / Math.max(1, input.partitions() - hot.length));
  }

  long medianBytes() {
    return medianBytes(input, skew::isHot);
  }

  long factorBytes() {
    return settings.factorBytes(medianBytes());
  }

  /** Whether map tasks reported the hot blocks as average ones. */
  boolean sizesAreAveraged() {
    OptionalLong seen = input.bytesSeenByAqe(skew.worst());
    return input.partitions() > settings.mostPartitionsWithTrueSizes()
        && (seen.isPresent()
            ? hotBytes() > Skew.FACTOR * seen.getAsLong()
            : hotBytes() / Math.max(1, input.mappers()) < settings.accurateBlockBytes());
  }

  Optional<PlanNode> keyedConsumer() {
    return keyedConsumer(run.join());
  }

  /** The operator in the same stage that relies on each key being in one task. */
  static Optional<PlanNode> keyedConsumer(Join join) {
    boolean sawAggregate = false;
    for (PlanNode above : join.node().consumersInStage()) {
      if (above.isUnion()) {
        break;
      }
      // An aggregate's first half needs nothing. With no functions, only its place tells the half.
      boolean finishesAggregate =
          above.isAggregate()
              && (sawAggregate
                  || !(above.text().contains("functions=[]") || above.text().contains("partial_")));
      sawAggregate |= above.isAggregate();
      if (finishesAggregate
          || above.computesWindow()
          || Join.of(above).filter(Join::isSparksShuffledJoin).isPresent()) {
        return Optional.of(above);
      }
    }
    return Optional.empty();
  }

  private void checkSwitches() {
    String detail = "AQE and its skew handling are on.";
    boolean applied = run.join().node().isUnderAqe();
    if (!applied) {
      detail =
          settings.aqeEnabled()
              ? "AQE is on, but did not apply to this plan, as with a stream or a cached plan."
              : SparkSettings.AQE + " is false.";
    } else if (!settings.skewJoinEnabled()) {
      detail = SparkSettings.SKEW_JOIN + " is false.";
    }
    add("enabled", Cause.AQE_OFF, applied && settings.skewJoinEnabled(), detail);
  }

  private void checkShape() {
    Optional<String> obstacle =
        operatorObstacle().or(() -> obstacle(side)).or(() -> obstacle(side.other()));
    add(
        "plan shape",
        Cause.PLAN_SHAPE,
        obstacle.isEmpty(),
        obstacle.orElse("Both sides come straight from the join's own shuffles."));
  }

  private Optional<String> operatorObstacle() {
    Join join = run.join();
    boolean handled =
        join.isSparksShuffledJoin()
            && (settings.isAtLeast(3, 2) || join.operator().equals("SortMergeJoin"));
    return handled
        ? Optional.empty()
        : Optional.of("AQE does not split a %s here.".formatted(join.operator()));
  }

  private Optional<String> obstacle(Side any) {
    InputRun one = run.input(any);
    if (one.shuffle().isEmpty()) {
      return Optional.of(
          "The %s side is not shuffled, as with a bucketed or cached table, and AQE splits only a join of two shuffles."
              .formatted(Units.side(any)));
    }
    return one.operatorBeforeShuffle()
        .map(node ->
            "%s sits between the join and its %s shuffle, which stops AQE on both sides."
                .formatted(node.name(), Units.side(any)))
        .or(() ->
            Optional.of(
                    "The %s shuffle is the query's own repartition, which AQE does not split."
                        .formatted(Units.side(any)))
                .filter(text -> one.isRepartitioned()));
  }

  private void checkType() {
    JoinType type = run.join().type();
    boolean passed = type.aqeCanSplit(side);
    String others =
        type.aqeCanSplit(side.other()) ? "only the " + Units.side(side.other()) : "neither";
    add(
        "join type",
        Cause.JOIN_TYPE,
        passed,
        passed
            ? "AQE may split the %s side of this %s join."
                .formatted(Units.side(side), type.printed())
            : "The skew is on the %s, and AQE splits %s side of a %s join."
                .formatted(Units.side(side), others, type.printed()));
  }

  private void checkStatistics() {
    if (sizesAreAveraged()) {
      OptionalLong seen = input.bytesSeenByAqe(skew.worst());
      add(
          "statistics",
          Cause.HIDDEN_BY_STATISTICS,
          false,
          "With %s partitions, more than %s, a map task reports each block under %s as its average.%s"
              .formatted(
                  Units.count(input.partitions()),
                  Units.count(settings.mostPartitionsWithTrueSizes()),
                  Units.bytes(settings.accurateBlockBytes()),
                  seen.isEmpty()
                      ? ""
                      : " AQE took these %s for %s."
                          .formatted(Units.bytes(hotBytes()), Units.bytes(seen.getAsLong()))));
      return;
    }
    long rows = input.rows().get(skew.worst());
    double otherRowBytes =
        (double) (input.bytes().sum() - hotBytes())
            / (double) Math.max(1, input.rows().sum() - rows);
    long asOthers = (long) (otherRowBytes * (double) rows);
    boolean hidden = asOthers > COMPRESSION_GAP * hotBytes() && hotBytes() <= factorBytes();
    add(
        "statistics",
        Cause.HIDDEN_BY_STATISTICS,
        !hidden,
        hidden
            ? "AQE sees only compressed bytes. These rows take %s, where as many other rows would take %s."
                .formatted(Units.bytes(hotBytes()), Units.bytes(asOthers))
            : "The sizes that AQE sees show the skew.");
  }

  /** The higher of the two bars is the one to blame. */
  private void checkSizes() {
    long bytes =
        sizesAreAveraged() ? hotBytes() : input.bytesSeenByAqe(skew.worst()).orElse(hotBytes());
    String size = (bytes == hotBytes() ? "" : "AQE's estimate of ") + Units.bytes(bytes);
    boolean overThreshold = bytes > settings.thresholdBytes();
    boolean overFactor = bytes > factorBytes();
    if (!overFactor && factorBytes() > settings.thresholdBytes()) {
      failures.add(Cause.BELOW_FACTOR);
    }
    add(
        "threshold",
        Cause.BELOW_THRESHOLD,
        overThreshold,
        "%s is %s the threshold of %s."
            .formatted(
                size, overThreshold ? "over" : "not over", Units.bytes(settings.thresholdBytes())));
    add(
        "factor",
        Cause.BELOW_FACTOR,
        overFactor,
        "%s is %s %s, which is %s times the median partition of %s%s."
            .formatted(
                size,
                overFactor ? "over" : "not over",
                Units.bytes(factorBytes()),
                Units.number(settings.factor()),
                input.bytes().size() == input.partitions() ? "" : "about ",
                Units.bytes(medianBytes())));
  }

  private void checkConsumer() {
    Optional<PlanNode> consumer = keyedConsumer().filter(any -> !settings.forcesSkewJoin());
    add(
        "extra shuffle",
        Cause.EXTRA_SHUFFLE,
        consumer.isEmpty(),
        consumer
            .map(node ->
                "The %s above relies on the join's partitioning, and AQE drops a split that needs another shuffle."
                    .formatted(node.name()))
            .orElse("Nothing above the join stops a split."));
  }

  private void add(String name, Cause cause, boolean passed, String detail) {
    checks.add(new Check(name, passed, detail));
    if (!passed) {
      failures.add(cause);
    }
  }
}
