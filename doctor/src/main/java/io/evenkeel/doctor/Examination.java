package io.evenkeel.doctor;

import io.evenkeel.doctor.causes.QueryExaminer;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.Query;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;

/** One application under examination, from a log or as it runs. It is not thread-safe. */
public final class Examination {
  /** Plans and charts are kept for this many queries: those that lost most, then the longest. */
  static final int MAX_ILLUSTRATED_QUERIES = 50;

  private static final Comparator<QueryReport> BY_INTEREST =
      Comparator.comparingLong(QueryReport::lostMillis).thenComparingLong(QueryReport::millis);

  private final Tolerance tolerance;
  private final int maxOtherQueries;
  private final Application application = new Application(this::add);
  private final PriorityQueue<QueryReport> illustrated = new PriorityQueue<>(BY_INTEREST);
  private final Deque<QueryReport> others = new ArrayDeque<>();
  private int queriesWithoutTasks;
  private long forgottenQueries;

  /**
   * @param maxOtherQueries how many of the latest to keep beside the illustrated ones
   */
  public Examination(Tolerance tolerance, int maxOtherQueries) {
    this.tolerance = tolerance;
    this.maxOtherQueries = maxOtherQueries;
  }

  /** What events are to be read into. */
  public Application application() {
    return application;
  }

  /** As things stand, with the queries that are still running. */
  public Diagnosis diagnosis(List<String> givenNotes) {
    List<QueryReport> queries = new ArrayList<>(illustrated);
    queries.addAll(others);
    application.runningQueries().stream()
        .filter(query -> !query.stages().isEmpty())
        .map(query -> new QueryExaminer(query, tolerance))
        .forEach(examiner -> queries.add(examiner.illustrate(examiner.report())));
    queries.sort(Comparator.comparingLong(QueryReport::id));

    List<String> notes = new ArrayList<>(givenNotes);
    if (queriesWithoutTasks > 0) {
      notes.add(
          "This log cannot tell all about %s: events of their tasks were dropped or excluded."
              .formatted(Units.count(queriesWithoutTasks, "query", "queries")));
    }
    if (queries.isEmpty() && application.stagesOutsideSql() > 0) {
      notes.add(
          "This log cannot tell: no SQL plan belongs to its %s, as with RDD code."
              .formatted(Units.count(application.stagesOutsideSql(), "stage", "stages")));
    }
    if (forgottenQueries > 0) {
      notes.add(
          "Not shown: %s."
              .formatted(Units.count(forgottenQueries, "earlier query", "earlier queries")));
    }
    return new Diagnosis(
        application.name(), application.id(), application.sparkVersion(), notes, queries);
  }

  private void add(Query query) {
    if (query.stages().isEmpty()) {
      return;
    }
    QueryExaminer examiner = new QueryExaminer(query, tolerance);
    QueryReport report = examiner.report();
    if (query.state() == Query.State.SUCCEEDED
        && report.stages().stream().allMatch(stage -> stage.tasks() == 0)
        && query.stages().stream().anyMatch(stage -> stage.taskCount() > 0)) {
      queriesWithoutTasks++;
    }
    if (illustrated.size() < MAX_ILLUSTRATED_QUERIES
        || BY_INTEREST.compare(report, illustrated.element()) > 0) {
      illustrated.add(examiner.illustrate(report));
    } else {
      others.add(report);
    }
    if (illustrated.size() > MAX_ILLUSTRATED_QUERIES) {
      others.add(illustrated.remove().withoutPictures());
    }
    if (others.size() > maxOtherQueries) {
      others.remove();
      forgottenQueries++;
    }
  }
}
