package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Rewrites;
import io.evenkeel.doctor.fix.Salting;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Skew;
import io.evenkeel.doctor.run.StageRun;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses among the fixes for a join whose hot tasks read too much. */
final class SkewRemedies {
  private static final int MAX_SALTS = 256;

  /** Rows that compress to less than this each can hardly differ. */
  private static final long ALIKE_ROW_BYTES = 2;

  private final JoinRun run;
  private final Side side;
  private final InputRun input;
  private final Skew skew;
  private final Optional<LoggedDecision> decision;

  SkewRemedies(JoinRun run, Side side, Skew skew, Optional<LoggedDecision> decision) {
    this.run = run;
    this.side = side;
    this.skew = skew;
    this.decision = decision;
    input = run.input(side);
  }

  /** Enough pieces to keep every slot busy, and few enough that copying stays cheap. */
  static int pieces(StageRun stage) {
    return (int) Math.min(MAX_SALTS, Math.max(8, 2L * stage.slots()));
  }

  /** The settings that would make AQE split the join, if any can. */
  Optional<Fix> bySettings(AqeChecks checks) {
    SparkSettings settings = run.settings();
    boolean applies = run.join().node().isUnderAqe() || !settings.aqeEnabled();
    if (checks.failed(Cause.PLAN_SHAPE)
        || checks.failed(Cause.JOIN_TYPE)
        || (checks.failed(Cause.HIDDEN_BY_STATISTICS) && !checks.sizesAreAveraged())
        || (checks.failed(Cause.EXTRA_SHUFFLE) && !settings.isAtLeast(3, 3))
        || checks.cause().isEmpty()
        || checks.hotBytes() <= Skew.FACTOR * checks.medianBytes()
        || input.mappers() < 2
        || !applies) {
      return Optional.empty();
    }
    Map<String, String> changes = new LinkedHashMap<>();
    List<String> steps = new ArrayList<>();
    if (checks.failed(Cause.AQE_OFF)) {
      changes.put(SparkSettings.AQE, "true");
      changes.put(SparkSettings.SKEW_JOIN, "true");
      steps.add("switch skew handling on");
    }
    if (checks.sizesAreAveraged()) {
      changes.put(SparkSettings.PARTITIONS, String.valueOf(settings.mostPartitionsWithTrueSizes()));
      steps.add("use few enough partitions for true sizes");
    }
    // A partition is cut only if it holds two pieces.
    long pieceBytes = settings.advisoryBytes();
    if (checks.hotBytes() <= 2 * pieceBytes) {
      pieceBytes = Math.max(1024, Long.highestOneBit(checks.hotBytes() / 4));
      changes.put(SparkSettings.ADVISORY, SimpleFixes.size(pieceBytes));
    }
    if (checks.failed(Cause.BELOW_THRESHOLD)) {
      changes.put(SparkSettings.THRESHOLD, SimpleFixes.size(pieceBytes));
      steps.add("lower the threshold to " + Units.bytes(pieceBytes));
    }
    if (checks.failed(Cause.BELOW_FACTOR)) {
      changes.put(SparkSettings.FACTOR, String.valueOf(Skew.FACTOR));
      steps.add("lower the factor to " + Skew.FACTOR);
    }
    if (checks.failed(Cause.EXTRA_SHUFFLE)) {
      changes.put(SparkSettings.FORCE, "true");
      steps.add("allow the extra shuffle");
    }
    double target = (double) Math.max(pieceBytes, checks.medianBytes());
    long saved =
        skew.savedMillis(task ->
            (int) Math.min(input.mappers(), Math.ceil((double) input.bytes().get(task) / target)));
    String summary = "Let AQE split it: " + String.join(", and ", steps) + ".";
    return Optional.of(
        SimpleFixes.settings(summary, changes).saving((double) saved - extraShuffleMillis(checks)));
  }

  /** A broadcast if the other side fits, and else a rewrite: one or the other. */
  Fix byChangingTheJoin(AqeChecks checks) {
    Join join = run.join();
    double lost = (double) skew.lostMillis() - extraShuffleMillis(checks);
    if (join.broadcastSide().isPresent() && join.type().canBeWritten()) {
      return Rewrites.spread(join, side, pieces(run.stage())).saving(lost);
    }
    if (Costs.fitsBroadcast(run, side.other())
        && input.isPlainShuffle()
        && !input.isRepartitioned()) {
      long bytes = run.input(side.other()).exchanged(Metric.DATA_SIZE);
      return SimpleFixes.broadcast(join, side.other(), bytes)
          .saving(lost + Costs.shuffleMillis(run, side));
    }
    if (side == Side.RIGHT && !join.type().output().emitsAllPairs() && join.type().canBeWritten()) {
      // The hot task's work is not spread but gone.
      double gone = (double) run.stage().millis().get(skew.worst()) / run.stage().slots();
      return Rewrites.distinctRight(join).saving(lost + gone);
    }
    if (Salting.isPossible(join, side)) {
      // A hot partition may hold several hot keys.
      return salting(input.rows().get(skew.worst()) / pieces(run.stage()), lost);
    }
    return SimpleFixes.withFrequentKeys(
            "No salting keeps this join's rows, since it must see all partners of each %s row at once. Filter the hot key out if it is a placeholder, or run the job with Evenkeel."
                .formatted(Units.side(side.other())),
            input.node(),
            join.keys(side))
        .saving(lost);
  }

  /**
   * @param hotRows about the fewest rows of a key that is worth salting
   * @param savedMillis what an even spread would save
   */
  Fix salting(long hotRows, double savedMillis) {
    int salts = pieces(run.stage());
    long hotBytes = input.bytes().get(skew.worst());
    boolean areAlike = hotBytes < ALIKE_ROW_BYTES * input.rows().get(skew.worst());
    // AQE would put small pieces together again.
    Map<String, String> settings =
        hotBytes / salts < run.settings().advisoryBytes()
            ? Map.of(SparkSettings.COALESCE, "false")
            : Map.of();
    return new Salting(
            run.join(),
            side,
            salts,
            areAlike ? Salting.Content.WHOLE_ROW : Salting.Content.USED_COLUMNS)
        .fix(Long.highestOneBit(Math.max(1, hotRows)), decision, settings)
        .saving(savedMillis - Costs.saltingMillis(input));
  }

  /** An aggregate shuffles only its partial results again, but another join needs every row. */
  private double extraShuffleMillis(AqeChecks checks) {
    return checks.keyedConsumer().filter(node -> !node.isAggregate()).isPresent()
        ? Costs.shuffleMillis(run, side)
        : 0;
  }
}
