package io.evenkeel.doctor.diagnosis;

import java.util.Comparator;
import java.util.List;

/**
 * All that the doctor has to say of one application.
 *
 * @param notes on what the log lacks
 * @param queries those that ran a stage, in the order in which they started
 */
public record Diagnosis(
    String name, String id, String sparkVersion, List<String> notes, List<QueryReport> queries) {

  /** An operator with the query that it belongs to. */
  public record Case(QueryReport query, OperatorReport operator) {}

  /** Every operator, the worst first. */
  public List<Case> cases() {
    return queries.stream()
        .flatMap(query -> query.operators().stream().map(operator -> new Case(query, operator)))
        .sorted(
            Comparator.comparingLong((Case one) -> -one.operator().lostMillis())
                .thenComparing(one -> !one.operator().isNotable()))
        .toList();
  }

  /** The findings that call for action. */
  public List<Finding> problems() {
    return cases().stream()
        .flatMap(one -> one.operator().findings().stream())
        .filter(Finding::needsAction)
        .toList();
  }

  public long lostMillis() {
    return queries.stream().mapToLong(QueryReport::lostMillis).sum();
  }

  public String verdict() {
    long joins = queries.stream().mapToLong(query -> query.joins().size()).sum();
    String scope =
        Units.count(joins, "join", "joins")
            + " in "
            + Units.count(queries.size(), "query", "queries");
    List<Finding> problems = problems();
    if (problems.isEmpty()) {
      return "No findings. Examined " + scope + ".";
    }
    String lost =
        lostMillis() == 0 ? "" : ", about %s lost".formatted(Units.duration(lostMillis()));
    return "%s%s. Examined %s."
        .formatted(Units.count(problems.size(), "finding", "findings"), lost, scope);
  }
}
