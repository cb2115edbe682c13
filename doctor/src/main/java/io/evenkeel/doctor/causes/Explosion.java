package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Rewrites;
import io.evenkeel.doctor.fix.Salting;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.Skew;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A join in which a few tasks produce far more rows than they read, which no size shows. */
final class Explosion {
  private static final int MIN_FAN_OUT = 10;

  private Explosion() {}

  static Optional<Skew> tasks(JoinRun run) {
    long broadcastRows =
        run.join().broadcastSide().map(side -> run.input(side).totalRows().orElse(0)).orElse(0L);
    Series read = run.input(Side.LEFT).rows().plus(run.input(Side.RIGHT).rows());
    Series output = run.output();
    long ordinary = Skew.FACTOR * output.typical();
    return Skew.of(
        run.stage(),
        task ->
            read.get(task) > 0
                && output.get(task) > MIN_FAN_OUT * (read.get(task) + broadcastRows)
                && (output.get(task) > ordinary || 2 * output.size() <= run.stage().slots()),
        read.plus(output));
  }

  static Optional<Finding> find(JoinRun run, Optional<LoggedDecision> decision, long leastMillis) {
    return tasks(run)
        .filter(skew -> skew.costsAtLeast(leastMillis))
        .map(skew -> describe(run, skew, decision));
  }

  private static Finding describe(JoinRun run, Skew skew, Optional<LoggedDecision> decision) {
    Join join = run.join();
    long left = rowsInTask(run, Side.LEFT, skew);
    long right = rowsInTask(run, Side.RIGHT, skew);
    long output = run.output().get(skew.worst());
    Side larger =
        join.broadcastSide().map(Side::other).orElse(left >= right ? Side.LEFT : Side.RIGHT);
    String evidence =
        "One task makes %s rows from %s on the left and %s on the right. %s AQE looks only at the bytes that go in. A key that repeats on both sides may be a data error, such as a placeholder or a missing join column."
            .formatted(
                Units.count(output), Units.count(left), Units.count(right), skew.describeWait());

    List<Fix> fixes = new ArrayList<>();
    int pieces = SkewRemedies.pieces(run.stage());
    long saved = skew.savedMillis(task -> pieces);
    if (join.type().canBeWritten()
        && (join.broadcastSide().isPresent() || Costs.fitsBroadcast(run, larger.other()))) {
      fixes.add(Rewrites.spread(join, larger, pieces).saving((double) saved));
    } else if (Salting.isPossible(join, larger)) {
      // The larger side of a key has at least the root of its pairs.
      long hotRows = (long) Math.sqrt((double) output) / 4;
      fixes.add(new SkewRemedies(run, larger, skew, decision).salting(hotRows, (double) saved));
    }
    fixes.add(
        SimpleFixes.withFrequentKeys(
                "If the pairs are not wanted, filter the key out.",
                join.input(larger),
                join.keys(larger))
            .saving((double) (run.stage().ownMillis() - run.stage().millis().typical())));
    return Finding.of(Cause.EXPLOSION, skew.lostMillis(), evidence, fixes)
        .with("leftRows", left)
        .with("rightRows", right)
        .with("outputRows", output);
  }

  private static long rowsInTask(JoinRun run, Side side, Skew skew) {
    InputRun input = run.input(side);
    return input.node().isBroadcast()
        ? input.totalRows().orElse(0)
        : input.rows().get(skew.worst());
  }
}
