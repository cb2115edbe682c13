package io.evenkeel.doctor.causes;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Rewrites;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanText;
import io.evenkeel.doctor.plan.Relation;
import io.evenkeel.doctor.run.JoinRun;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A broadcast hint that Spark dropped. A physical plan shows no hints, so they are taken from
 * Evenkeel's decision, the logical plan or the SQL text, where the log has one of those.
 */
final class IgnoredHints {
  private static final Pattern HINT =
      Pattern.compile(
          "(?i)/\\*\\+[^*]{0,200}?\\b(?:BROADCAST|BROADCASTJOIN|MAPJOIN)\\s*+\\(([\\w`.,\\s]++)\\)");

  private IgnoredHints() {}

  static Optional<Finding> find(JoinRun run, Optional<LoggedDecision> decision) {
    Join join = run.join();
    if (join.leftKeys().isEmpty() || join.broadcastSide().isPresent()) {
      return Optional.empty();
    }
    Optional<Side> hinted =
        Stream.of(Side.values())
            .filter(side -> !join.type().canBroadcast(side))
            .filter(side -> isInLogicalPlan(run, side) || isInText(run, side))
            .findFirst();
    if (hinted.isEmpty() && decision.filter(made -> made.is(Reason.HINT_IMPOSSIBLE)).isEmpty()) {
      return Optional.empty();
    }
    Side side = hinted.orElse(run.largerSide().other());
    Side other = side.other();
    String evidence =
        "Spark cannot broadcast the %s side of a %s join, because each of its rows must meet all its partners in one task. It dropped the hint and shuffled both sides."
            .formatted(Units.side(side), join.type().printed());
    Fix fix = Fix.advice("Remove the hint. No broadcast suits this join.");
    double lost = 0;
    if (Costs.fitsBroadcast(run, other)) {
      lost = Costs.shuffleMillis(run, side);
      fix =
          SimpleFixes.broadcast(join, other, run.input(other).exchanged(Metric.DATA_SIZE))
              .saving(lost);
    } else if (LateFilter.canFilterByKeys(run, other)) {
      lost = LateFilter.unmatchedShare(run, other) * Costs.shuffleMillis(run, other);
      fix = Rewrites.filterByKeys(join, other).saving(lost);
    }
    return Optional.of(Finding.of(Cause.HINT_IGNORED, (long) lost, evidence, List.of(fix)));
  }

  private static boolean isInLogicalPlan(JoinRun run, Side side) {
    Set<Long> keys = PlanText.columnIds(run.join().leftKeys() + " " + run.join().rightKeys());
    return run.query().query().hintedJoins().stream()
        .filter(line -> line.contains(Units.side(side) + "Hint=(strategy=broadcast)"))
        .anyMatch(line -> PlanText.columnIds(line).containsAll(keys));
  }

  private static boolean isInText(JoinRun run, Side side) {
    String text = run.query().query().description().replace("`", "");
    if (!text.contains("/*+")) {
      return false;
    }
    String table = Relation.of(run.join().input(side)).shortName();
    Set<String> names = new HashSet<>(Set.of(table.toLowerCase(Locale.ROOT)));
    Pattern.compile("(?i)\\b" + Pattern.quote(table) + "\\s++(?:AS\\s++)?(\\w++)")
        .matcher(text)
        .results()
        .forEach(alias -> names.add(alias.group(1).toLowerCase(Locale.ROOT)));
    return !table.isEmpty()
        && HINT.matcher(text)
            .results()
            .flatMap(hint -> Pattern.compile("[,.\\s]+").splitAsStream(hint.group(1)))
            .anyMatch(name -> names.contains(name.toLowerCase(Locale.ROOT)));
  }
}
