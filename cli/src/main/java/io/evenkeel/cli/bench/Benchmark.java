package io.evenkeel.cli.bench;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Runs the chosen queries on one engine after another. */
public final class Benchmark {
  private final BenchOptions options;
  private final Console console;
  private final TableCache cache;
  private final List<Query> queries;
  private final List<Engine> engines;

  public Benchmark(BenchOptions options, Console console) {
    options.check();
    this.options = options;
    this.console = console;
    cache = new TableCache(options, console);
    queries = Query.matching(options.queries);
    engines = Engine.evenkeelAnd(options.peers);
  }

  public Report run() throws IOException, InterruptedException {
    // Fetch first, so that a missing download does not surface half an hour in.
    List<Path> cometJars =
        engines.stream().anyMatch(Engine::isComet)
            ? List.of(CometJar.provide(options.data, console))
            : List.of();
    Set<Table> tables = new LinkedHashSet<>();
    engines.forEach(
        engine -> queries.forEach(query -> tables.addAll(query.viewsFor(engine).values())));
    cache.provide(tables);

    List<QueryResult> results = new ArrayList<>();
    for (Query query : queries) {
      Answer expected = options.hasExpectedAnswers() ? query.expected() : null;
      results.add(new QueryResult(query.name(), expected, new EnumMap<>(Engine.class)));
    }
    for (Engine engine : engines) {
      List<Outcome> outcomes = run(engine, engine.isComet() ? cometJars : List.of());
      for (int i = 0; i < queries.size(); i++) {
        results.get(i).engines().put(engine, outcomes.get(i));
      }
    }
    return new Report(options, results);
  }

  private List<Outcome> run(Engine engine, List<Path> extraJars)
      throws IOException, InterruptedException {
    List<Worker.Item> items = queries.stream().map(query -> itemFor(query, engine)).toList();
    List<Outcome> outcomes = new ArrayList<>();
    try (Progress progress = new Progress(engine.label())) {
      progress.expect(items.size());
      // A query that does not finish ends its worker, and a new one takes the rest.
      while (outcomes.size() < items.size()) {
        Worker.Job job =
            new Worker.Job(
                engine.settings(options.conf),
                items.subList(outcomes.size(), items.size()),
                options.runs,
                options.timeoutSeconds);
        try (WorkerProcess worker = new WorkerProcess(job, options.heap, extraJars, console)) {
          Outcome outcome;
          do {
            outcome = worker.next();
            outcomes.add(outcome);
            progress.step();
          } while (outcome.status() == Outcome.Status.FINISHED && outcomes.size() < items.size());
        }
      }
    }
    return outcomes;
  }

  private Worker.Item itemFor(Query query, Engine engine) {
    Map<String, String> folders = new TreeMap<>();
    query
        .viewsFor(engine)
        .forEach((view, table) -> folders.put(view, cache.folder(table).toString()));
    return new Worker.Item(query.sqlFor(engine), folders, query.writesTable());
  }
}
