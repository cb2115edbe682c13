package io.evenkeel.doctor.causes;

import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.QueryRun;
import io.evenkeel.doctor.run.Skew;
import io.evenkeel.doctor.run.StageRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A window, aggregate or write that waits for a hot partition of the shuffle that it reads. */
record OperatorSkew(PlanNode operator, StageRun stage, InputRun input, Skew skew) {

  /** Those in stages that have no shuffled join, which would have its own finding. */
  static List<OperatorSkew> in(QueryRun query) {
    Map<Integer, OperatorSkew> byStage = new LinkedHashMap<>();
    for (PlanNode shuffle : query.query().plan().all()) {
      if (shuffle.isShuffle()) {
        operatorAbove(shuffle)
            .flatMap(operator -> of(query, operator, shuffle))
            .ifPresent(found -> byStage.putIfAbsent(found.stage().id(), found));
      }
    }
    return List.copyOf(byStage.values());
  }

  static Fix windowFix(InputRun input, Skew skew) {
    String summary =
        input.shuffleKeys().isEmpty()
            ? "Give the window a PARTITION BY. Without one, all rows go to one task."
            : "Filter a placeholder key out before the window, or add a column to PARTITION BY. For a total or a top row, use GROUP BY and join it back.";
    return withKeys(summary, input).saving((double) skew.lostMillis());
  }

  Finding finding() {
    String evidence = JoinSkew.describeHotTask(input, skew, " of all");
    if (operator.isWindow()) {
      return finding(
          Cause.WINDOW_SKEW, evidence + " AQE never splits a window.", windowFix(input, skew));
    } else if (operator.isAggregate()) {
      Fix fix =
          withKeys(
              "Filter a placeholder key out, or use a function whose partial results stay small, such as approx_percentile.",
              input);
      return finding(
          Cause.AGGREGATE_SKEW,
          evidence + " AQE never splits an aggregate.",
          fix.saving((double) skew.lostMillis()));
    }
    int pieces = Math.min(SkewRemedies.pieces(stage), input.mappers());
    long pieceBytes =
        Math.min(256 * SparkSettings.MB, input.bytes().get(skew.worst()) / Math.max(1, pieces));
    Fix fix =
        SimpleFixes.rebalance(input, pieceBytes).saving((double) skew.savedMillis(task -> pieces));
    return finding(Cause.WRITE_SKEW, evidence + " AQE does not split a repartition.", fix);
  }

  String keys() {
    return PlanText.columnNames(input.shuffleKeys().toString()).toString();
  }

  /** A decision names no node, so it is known only if all for such an operator and key agree. */
  Optional<LoggedDecision> decisionAmong(List<LoggedDecision> decisions) {
    String keys = input.shuffleKeys().isEmpty() ? "" : keys();
    List<LoggedDecision> alike =
        decisions.stream()
            .filter(made -> made.operator().equals(operator.operator()) && made.keys().equals(keys))
            .distinct()
            .toList();
    return alike.size() == 1 ? Optional.of(alike.get(0)) : Optional.empty();
  }

  private Finding finding(Cause cause, String evidence, Fix fix) {
    return Finding.of(cause, skew.lostMillis(), evidence, List.of(fix))
        .with("hotRows", input.rows().get(skew.worst()))
        .with("hotBytes", input.bytes().get(skew.worst()));
  }

  private static Fix withKeys(String summary, InputRun input) {
    PlanNode rows = input.shuffle().orElseThrow();
    // The keys are counted in the rows from before a partial aggregate.
    while (rows.inputs().size() == 1 && (rows.onlyMovesRows() || rows.isAggregate())) {
      rows = rows.inputs().get(0);
    }
    return SimpleFixes.withFrequentKeys(summary, rows, input.shuffleKeys());
  }

  private static Optional<PlanNode> operatorAbove(PlanNode shuffle) {
    List<PlanNode> consumers = shuffle.consumersInStage();
    boolean joined = consumers.stream().anyMatch(Join::isShuffled);
    return consumers.stream()
        .takeWhile(node -> !joined && node.inputs().size() == 1)
        .filter(node -> node.computesWindow() || node.isAggregate() || node.isWrite())
        .findFirst();
  }

  private static Optional<OperatorSkew> of(QueryRun query, PlanNode operator, PlanNode shuffle) {
    return query
        .readerOf(shuffle)
        .flatMap(stage -> {
          InputRun input = new InputRun(query, stage, operator, shuffle);
          // A grand total and a single output file are meant to be one task.
          boolean isMeant =
              (input.partitions() < 2 && !operator.isWindow()) || FewTasks.isCoalesced(shuffle);
          return Skew.among(
                  stage, List.of(input), stage.series(task -> 0), query.query().settings())
              .filter(skew -> !isMeant)
              .map(skew -> new OperatorSkew(operator, stage, input, skew));
        });
  }
}
