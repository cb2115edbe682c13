package io.evenkeel.doctor.causes;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.Skew;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A join that waits for tasks that read far more than the others, and why they were not split. */
final class JoinSkew {
  /** With fewer, the partition count is the trouble and not the keys. */
  private static final int MIN_PARTITIONS = 3;

  private final JoinRun run;
  private final Optional<LoggedDecision> decision;

  JoinSkew(JoinRun run, Optional<LoggedDecision> decision) {
    this.run = run;
    this.decision = decision;
  }

  /** The side whose excess makes the worst task hot. */
  static Side side(JoinRun run, Skew skew) {
    return excess(run, Side.LEFT, skew) >= excess(run, Side.RIGHT, skew) ? Side.LEFT : Side.RIGHT;
  }

  Optional<Finding> find(long leastMillis) {
    // What is left after a split is judged only by what it did cost.
    boolean isBalanced = run.join().isSplit() || run.join().isEvenkeels();
    Optional<Skew> skew =
        run.skew()
            .filter(found ->
                isBalanced ? found.lostMillis() >= leastMillis : found.costsAtLeast(leastMillis))
            .filter(found -> isPartitionedByKey(run.input(side(run, found))));
    if (skew.isPresent()) {
      return Optional.of(unsplit(skew.get(), side(run, skew.get())));
    }
    return run.join().isSplit() && !run.join().isEvenkeels()
        ? Optional.of(Finding.of(Cause.ALREADY_SPLIT, 0, describeSplit(), List.of()))
        : Optional.empty();
  }

  private boolean isPartitionedByKey(InputRun input) {
    // Above a shuffled join, a broadcast join only inherits that one's tasks.
    boolean byKey =
        run.join().broadcastSide().isEmpty()
            || (input.shuffle().isPresent()
                && !input.isReadLocally()
                && input.node().inStage().stream().noneMatch(Join::isShuffled));
    return byKey
        && !FewTasks.isCoalesced(run.join().node())
        && !run.join().leftKeys().isEmpty()
        && input.partitions() >= MIN_PARTITIONS;
  }

  private Finding unsplit(Skew skew, Side side) {
    InputRun input = run.input(side);
    AqeChecks checks = new AqeChecks(run, side, skew);
    SkewRemedies remedies = new SkewRemedies(run, side, skew, decision);
    String evidence = describeHotTask(input, skew, " of the " + Units.side(side) + " side");
    List<Fix> fixes = new ArrayList<>();
    Cause cause = checks.cause().orElse(Cause.CANNOT_TELL);
    if (run.join().isEvenkeels()) {
      cause = causeUnderEvenkeel();
      if (cause == Cause.AQE_OFF) {
        fixes.add(
            SimpleFixes.settings("Let Evenkeel split it.", Map.of(Setting.SKEW_SPLIT.key(), "true"))
                .saving((double) skew.lostMillis()));
      }
    }
    if (checks.keyedConsumer().filter(PlanNode::isWindow).isPresent()) {
      fixes.add(OperatorSkew.windowFix(input, skew));
    } else {
      remedies.bySettings(checks).ifPresent(fixes::add);
    }
    fixes.add(remedies.byChangingTheJoin(checks));

    if (run.join().isSplit() && !run.join().isEvenkeels() && cause != Cause.JOIN_TYPE) {
      cause = Cause.ALREADY_SPLIT;
      evidence = describeSplit() + " It is still uneven. " + evidence;
    } else if (cause == Cause.CANNOT_TELL && !run.join().isEvenkeels()) {
      evidence +=
          input.mappers() == 1
              ? " AQE cuts only between map tasks, and this side had one."
              : " It passes every check that the log shows. The rows may all come from one map task, which AQE cannot cut, or an operator elsewhere in the plan made AQE drop its splits.";
    }
    if (cause == Cause.ALREADY_SPLIT) {
      fixes.removeIf(fix -> fix.gain().isEmpty());
    }
    Finding finding =
        new Finding(
            cause,
            skew.lostMillis(),
            evidence,
            run.join().isEvenkeels() ? List.of() : checks.all(),
            Map.of(),
            fixes);
    return finding
        .with("hotRows", input.rows().get(skew.worst()))
        .with("hotBytes", checks.hotBytes())
        .with("medianBytes", checks.medianBytes())
        .with("thresholdBytes", run.settings().thresholdBytes())
        .with("factorBytes", checks.factorBytes());
  }

  static String describeHotTask(InputRun input, Skew skew, String whose) {
    long rows = input.rows().get(skew.worst());
    long bytes = input.bytes().get(skew.worst());
    return "One task gets %s rows%s, %s%s. %s%s"
        .formatted(
            Units.count(rows),
            bytes == 0 ? "" : " in " + Units.bytes(bytes),
            Units.percent((double) rows / (double) Math.max(1, input.rows().sum())),
            whose,
            skew.describeWait(),
            skew.count() == 1
                ? ""
                : " In all, %s tasks are hot.".formatted(Units.count(skew.count())));
  }

  private Cause causeUnderEvenkeel() {
    if (run.join().isSplit()) {
      return Cause.ALREADY_SPLIT;
    } else if (decision.filter(made -> made.is(Reason.SKEW_SWITCHED_OFF)).isPresent()) {
      return Cause.AQE_OFF;
    }
    return decision.filter(made -> made.reason().startsWith("SKEW_")).isPresent()
        ? Cause.PLAN_SHAPE
        : Cause.CANNOT_TELL;
  }

  private String describeSplit() {
    List<String> sentences = new ArrayList<>();
    for (Side side : Side.values()) {
      long partitions = run.input(side).readerTotal(Metric.SKEWED_PARTITIONS);
      long pieces = run.input(side).readerTotal(Metric.SKEWED_SPLITS);
      InputRun other = run.input(side.other());
      long again = other.bytes().sum() - other.exchanged(Metric.BYTES_WRITTEN);
      if (pieces > partitions) {
        sentences.add(
            "AQE cut %s of the %s side into %s pieces."
                .formatted(
                    Units.count(partitions, "partition", "partitions"),
                    Units.side(side),
                    Units.count(pieces)));
        if (again > 0) {
          sentences.add(
              "Each piece reads the %s side's %s again."
                  .formatted(Units.side(side.other()), Units.bytes(again / (pieces - partitions))));
        }
      }
    }
    return sentences.isEmpty() ? "AQE split this join." : String.join(" ", sentences);
  }

  /** As a share of both sides together, by rows or by bytes, whichever is larger. */
  private static double excess(JoinRun run, Side side, Skew skew) {
    InputRun one = run.input(side);
    InputRun other = run.input(side.other());
    return Math.max(
        excess(one.rows(), other.rows(), skew), excess(one.bytes(), other.bytes(), skew));
  }

  private static double excess(Series one, Series other, Skew skew) {
    return (double) (one.get(skew.worst()) - one.typical())
        / (double) Math.max(1, one.sum() + other.sum());
  }
}
