package io.evenkeel.doctor.diagnosis;

import io.evenkeel.doctor.history.Query;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Function;

/**
 * One SQL execution.
 *
 * @param sources the tables, files and other inputs that it read
 * @param resultRows the rows at the top of its plan, where an operator counts them
 */
public record QueryReport(
    long id,
    String description,
    Query.State state,
    long millis,
    Set<String> sources,
    OptionalLong resultRows,
    List<StageTimes> stages,
    List<OperatorReport> operators,
    List<PlanLine> plan) {

  public record StageTimes(int id, int tasks, long millis, long medianMillis, long longestMillis) {
    /** The longest task over the median one. */
    public double spread() {
      return (double) longestMillis / (double) Math.max(1, medianMillis);
    }
  }

  public record PlanLine(int depth, String text) {}

  /** No more than the query took, unless a task that has not finished is projected to. */
  public long lostMillis() {
    long sum = operators.stream().mapToLong(OperatorReport::lostMillis).sum();
    return state == Query.State.SUCCEEDED ? Math.min(sum, millis) : sum;
  }

  public List<OperatorReport> joins() {
    return operators.stream().filter(OperatorReport::isJoin).toList();
  }

  public List<Finding> findings() {
    return operators.stream().flatMap(operator -> operator.findings().stream()).toList();
  }

  public Optional<StageTimes> stage(int stageId) {
    return stages.stream().filter(stage -> stage.id() == stageId).findFirst();
  }

  /** Without the plan and charts, which are most of its size. */
  public QueryReport withoutPictures() {
    return with(List.of(), operator -> Optional.empty());
  }

  public QueryReport with(
      List<PlanLine> newPlan, Function<OperatorReport, Optional<Picture>> pictureOf) {
    List<OperatorReport> changed =
        operators.stream().map(operator -> operator.with(pictureOf.apply(operator))).toList();
    return new QueryReport(
        id, description, state, millis, sources, resultRows, stages, changed, newPlan);
  }
}
