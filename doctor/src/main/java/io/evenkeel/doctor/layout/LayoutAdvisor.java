package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.log.EventLog;
import io.evenkeel.doctor.log.Logs;
import io.evenkeel.doctor.run.QueryRun;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Takes all the logs at a path for one workload, and ranks the changes that would pay. */
public final class LayoutAdvisor {
  private final List<Adviser> advisers =
      List.of(new Bucketing(), new Clustering(), new MissingStatistics());
  private final Set<String> notes = new LinkedHashSet<>();
  private long queries;
  private long queryMillis;

  private LayoutAdvisor() {}

  /**
   * @param onSkippedFile is told why a file in a folder of logs could not be read to its end
   */
  public static WorkloadAdvice advise(
      Path path, Tolerance tolerance, Consumer<String> onSkippedFile) throws IOException {
    LayoutAdvisor advisor = new LayoutAdvisor();
    List<List<String>> gaps = Logs.readEach(path, advisor::read, onSkippedFile);
    gaps.forEach(advisor.notes::addAll);
    List<Advice> ranked = advisor.rank(tolerance);
    return new WorkloadAdvice(
        gaps.size(), advisor.queries, advisor.queryMillis, ranked, List.copyOf(advisor.notes));
  }

  private List<String> read(EventLog log) throws IOException {
    Application application = new Application(this::observe);
    List<String> gaps = log.replay(application);
    application.runningQueries().forEach(this::observe);
    return gaps;
  }

  private void observe(Query query) {
    if (query.stages().isEmpty()) {
      return;
    }
    queries++;
    queryMillis += query.millis();
    QueryRun run = new QueryRun(query);
    advisers.forEach(adviser -> adviser.observe(run));
    if (query.plan().leaves().stream().anyMatch(TableScan::isOfUnknownTable)) {
      notes.add(
          "Some scans get no advice: they read several paths at once, or a table whose name"
              + " cannot be quoted safely.");
    }
  }

  private List<Advice> rank(Tolerance tolerance) {
    List<Advice> ranked = new ArrayList<>();
    advisers.forEach(adviser -> ranked.addAll(adviser.advise(tolerance, notes::add)));
    ranked.sort(Comparator.comparingLong(Advice::savedMillis).reversed());

    Map<String, Integer> firstRewrite = new HashMap<>();
    for (int number = 1; number <= ranked.size(); number++) {
      Advice advice = ranked.get(number - 1);
      if (advice.kind() != Advice.Kind.STATISTICS) {
        for (String table : advice.tables()) {
          Integer earlier = firstRewrite.putIfAbsent(table, number);
          if (earlier != null) {
            notes.add(
                "Changes %s and %s both rewrite %s. Choose one, or keep a copy for each."
                    .formatted(earlier, number, table));
          }
        }
      }
    }
    return ranked;
  }
}
