package io.evenkeel.doctor.run;

import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.history.Stage;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;

/** Ties a query's operators to its stages, through the ids of their metrics. */
public final class QueryRun {
  private final Query query;

  /** A sort samples its input first, so one metric may be counted in several stages. */
  private final Map<Long, Stage> fullestStageByMetric = new HashMap<>();

  /**
   * Metrics of operators that ran over different rows in several stages, and so have no one sum.
   */
  private final Set<Long> scatteredMetrics = new HashSet<>();

  private final Map<Stage, StageRun> stages = new HashMap<>();

  public QueryRun(Query query) {
    this.query = query;
    query.stages().forEach(stage -> stage.metricSums().forEach((id, sum) -> note(stage, id, sum)));
  }

  public Query query() {
    return query;
  }

  /** The joins that have run or are running, each once, and inputs before their consumers. */
  public List<JoinRun> joins() {
    List<PlanNode> nodes = new ArrayList<>(query.plan().all());
    Collections.reverse(nodes);
    Set<Long> seen = new HashSet<>();
    List<JoinRun> joins = new ArrayList<>();
    for (PlanNode node : nodes) {
      // A plan shows an operator again under each reuse of its exchange.
      Join.of(node)
          .filter(join -> node.metricId(Metric.OUTPUT_ROWS).map(seen::add).orElse(true))
          .flatMap(join -> stageOf(node).map(stage -> new JoinRun(this, join, stage)))
          .ifPresent(joins::add);
    }
    return joins;
  }

  public StageRun run(Stage stage) {
    return stages.computeIfAbsent(
        stage, any -> new StageRun(stage, query.tasks(stage), stage.taskCount()));
  }

  /** The stage whose tasks ran an operator, if one did. */
  public Optional<StageRun> stageOf(PlanNode node) {
    return stageCounting(node, Metric.OUTPUT_ROWS)
        .or(() ->
            node.inStage().stream()
                .filter(below -> !below.isBroadcast())
                .flatMap(below ->
                    stageCounting(
                        below, below.isShuffle() ? Metric.RECORDS_READ : Metric.OUTPUT_ROWS)
                        .stream())
                .filter(stage -> stage.hasScope(node.scope()))
                .findFirst())
        .or(() -> stageWithoutResults(node))
        .map(stage -> run(stage).running(node));
  }

  /** The stage that wrote a shuffle. */
  public Optional<StageRun> writerOf(PlanNode shuffle) {
    return stageCounting(shuffle, Metric.RECORDS_WRITTEN).map(this::run);
  }

  /** The stage that read most of a shuffle. */
  public Optional<StageRun> readerOf(PlanNode shuffle) {
    return stageCounting(shuffle, Metric.RECORDS_READ).map(stage -> run(stage).running(shuffle));
  }

  /** Zero if nothing was reported. */
  public long total(PlanNode node, Metric metric) {
    return node.metricId(metric)
        .map(id ->
            stageCounting(node, metric)
                .map(stage -> sumIn(stage, id))
                .orElseGet(() -> query.driverValues(id).stream().mapToLong(n -> n).sum()))
        .orElse(0L);
  }

  /** The rows that an operator gave, if every task that counts them has finished. */
  public OptionalLong rows(PlanNode node) {
    Optional<PlanNode> counter = rowCounter(node);
    if (counter.isEmpty()) {
      return OptionalLong.empty();
    }
    Metric metric = counter.get().isShuffle() ? Metric.RECORDS_WRITTEN : Metric.OUTPUT_ROWS;
    long rows = total(counter.get(), metric);
    boolean isFinal = stageCounting(counter.get(), metric).map(Stage::isComplete).orElse(rows > 0);
    return isFinal && !isScattered(counter.get(), metric)
        ? OptionalLong.of(rows)
        : OptionalLong.empty();
  }

  /** The nearest operator at or under this one that counts the same rows. */
  Optional<PlanNode> rowCounter(PlanNode node) {
    PlanNode counter = node;
    while (!counter.isShuffle() && counter.metricId(Metric.OUTPUT_ROWS).isEmpty()) {
      boolean keepsCount =
          counter.onlyMovesRows() || counter.isProjection() || counter.computesWindow();
      if (!keepsCount || counter.inputs().size() != 1) {
        return Optional.empty();
      }
      counter = counter.inputs().get(0);
    }
    return Optional.of(counter);
  }

  boolean isScattered(PlanNode node, Metric metric) {
    return node.metricId(metric).filter(scatteredMetrics::contains).isPresent();
  }

  private void note(Stage stage, long metricId, long sum) {
    Stage fullest = fullestStageByMetric.getOrDefault(metricId, stage);
    if (sum != sumIn(fullest, metricId)) {
      scatteredMetrics.add(metricId);
    }
    if (sum >= sumIn(fullest, metricId)) {
      fullestStageByMetric.put(metricId, stage);
    }
  }

  private Optional<Stage> stageCounting(PlanNode node, Metric metric) {
    return node.metricId(metric).map(fullestStageByMetric::get);
  }

  /** Metrics come with a task's end, so until one has ended only the stage's RDDs tell. */
  private Optional<Stage> stageWithoutResults(PlanNode node) {
    return query.stages().stream()
        .filter(stage -> stage.metricSums().isEmpty() && stage.hasScope(node.scope()))
        .filter(stage -> !stage.isComplete() && run(stage).size() > 0)
        .findFirst();
  }

  private static long sumIn(Stage stage, long metricId) {
    return stage.metricSums().getOrDefault(metricId, 0L);
  }
}
