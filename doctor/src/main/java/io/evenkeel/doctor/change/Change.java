package io.evenkeel.doctor.change;

import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.Query;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * What differs between two runs of a job.
 *
 * @param queries the pairs in which either run has a join or a finding
 * @param unpaired such queries of the first run that have no counterpart in the second
 */
public record Change(
    Diagnosis before, Diagnosis after, List<QueryChange> queries, List<QueryReport> unpaired) {

  /** Ways to know a query again, the surest first. A fix may change its text, keys or scans. */
  private static final List<Function<QueryReport, List<Object>>> LIKENESSES =
      List.of(
          query -> List.of(query.description(), query.sources(), keys(query)),
          query -> List.of(query.sources(), keys(query)),
          query -> List.of(query.description(), query.joins().isEmpty()),
          query -> List.of(query.sources(), query.joins().isEmpty()),
          query -> query.joins().isEmpty() ? List.of(query.description()) : List.of(keys(query)));

  public static Change between(Diagnosis before, Diagnosis after) {
    List<QueryReport> olds = before.queries();
    Map<Long, QueryReport> news = new LinkedHashMap<>();
    after.queries().forEach(query -> news.put(query.id(), query));
    List<QueryChange> pairs = new ArrayList<>();
    for (Function<QueryReport, List<Object>> likeness : LIKENESSES) {
      olds = pair(olds, news, likeness, pairs);
    }
    // If one query is left on each side, it is the one that was rewritten.
    olds = olds.stream().filter(Change::isOfInterest).toList();
    news.values().removeIf(query -> !isOfInterest(query));
    if (olds.size() == 1 && news.size() == 1) {
      olds = pair(olds, news, query -> List.of(), pairs);
    }
    pairs.removeIf(pair -> !isOfInterest(pair.before()) && !isOfInterest(pair.after()));
    pairs.sort(Comparator.comparingLong(pair -> -Math.abs(pair.savedMillis())));
    return new Change(before, after, pairs, olds);
  }

  public boolean rowCountsDiffer() {
    return queries.stream().anyMatch(QueryChange::rowCountsDiffer);
  }

  public String verdict() {
    if (queries.isEmpty()) {
      return "No query with a join or a finding is in both logs.";
    }
    long was = queries.stream().mapToLong(query -> query.before().millis()).sum();
    long is = queries.stream().mapToLong(query -> query.after().millis()).sum();
    String rows = "Row counts are equal.";
    if (rowCountsDiffer()) {
      rows = "Row counts DIFFER.";
    } else if (queries.stream().anyMatch(query -> query.rowCounts().isEmpty())) {
      rows = "Not all row counts are known.";
    }
    boolean allSucceeded =
        queries.stream().allMatch(query -> query.after().state() == Query.State.SUCCEEDED);
    return "%s before, %s after%s. %s Findings: %s before, %s after."
        .formatted(
            Units.duration(was),
            Units.duration(is),
            allSucceeded ? "" : ", but not every query has succeeded",
            rows,
            before.problems().size(),
            after.problems().size());
  }

  /** Pairs queries that are alike, in the order in which they ran, and returns the other olds. */
  private static List<QueryReport> pair(
      List<QueryReport> olds,
      Map<Long, QueryReport> news,
      Function<QueryReport, List<Object>> likeness,
      List<QueryChange> pairs) {
    Map<List<Object>, Queue<QueryReport>> candidates =
        news.values().stream()
            .collect(Collectors.groupingBy(likeness, Collectors.toCollection(ArrayDeque::new)));
    List<QueryReport> rest = new ArrayList<>();
    for (QueryReport old : olds) {
      QueryReport match = candidates.getOrDefault(likeness.apply(old), new ArrayDeque<>()).poll();
      if (match == null) {
        rest.add(old);
      } else {
        news.remove(match.id());
        pairs.add(new QueryChange(old, match));
      }
    }
    return rest;
  }

  private static boolean isOfInterest(QueryReport query) {
    return !query.operators().isEmpty();
  }

  private static List<String> keys(QueryReport query) {
    return query.joins().stream().map(OperatorReport::keys).sorted().toList();
  }
}
