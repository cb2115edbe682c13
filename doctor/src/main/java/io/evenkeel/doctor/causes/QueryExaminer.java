package io.evenkeel.doctor.causes;

import static java.util.Objects.requireNonNull;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.Picture;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.plan.Join;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.QueryRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.StageRun;
import io.evenkeel.doctor.run.UnclaimedDecisions;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/** Puts one query through every rule, and gives each loss of time to one cause. */
public final class QueryExaminer {
  private static final int MAX_DESCRIPTION_LENGTH = 4000;

  private final Query query;
  private final QueryRun run;
  private final long leastMillis;
  private final PlanListing listing;
  private final UnclaimedDecisions unclaimed;
  private final Map<Integer, Supplier<Picture>> picturesByPlanLine = new HashMap<>();

  public QueryExaminer(Query query, Tolerance tolerance) {
    this.query = query;
    run = new QueryRun(query);
    leastMillis = tolerance.leastMillis(query.millis());
    listing = new PlanListing(query.plan());
    unclaimed = new UnclaimedDecisions(query);
  }

  /** Adds the plan and the charts to this examiner's report. */
  public QueryReport illustrate(QueryReport report) {
    return report.with(
        listing.lines(),
        operator ->
            Optional.ofNullable(picturesByPlanLine.get(operator.planLine())).map(Supplier::get));
  }

  /** Without plan and charts, which most queries of a long log never need. Call it once. */
  public QueryReport report() {
    List<OperatorReport> operators = new ArrayList<>();
    Map<Integer, List<JoinRun>> joinsByStage = new TreeMap<>();
    run.joins()
        .forEach(join ->
            joinsByStage.computeIfAbsent(join.stage().id(), id -> new ArrayList<>()).add(join));
    List<OperatorSkew> others =
        OperatorSkew.in(run).stream()
            .filter(found -> found.skew().costsAtLeast(leastMillis))
            .toList();
    for (List<JoinRun> joins : joinsByStage.values()) {
      boolean isExplained =
          others.stream().anyMatch(found -> found.stage().id() == joins.get(0).stage().id());
      operators.addAll(examineStage(joins, isExplained));
    }
    others.forEach(found -> operators.add(describe(found)));
    Broadcasts.failed(query).flatMap(this::blameBroadcast).ifPresent(operators::add);
    return new QueryReport(
        query.id(),
        Units.shortened(query.description(), MAX_DESCRIPTION_LENGTH),
        query.state(),
        query.millis(),
        listing.sources(),
        resultRows(),
        query.stages().stream().map(run::run).map(QueryExaminer::times).toList(),
        operators,
        List.of());
  }

  /** The joins of a stage share its tasks, so only one of them is blamed for a slow task. */
  private List<OperatorReport> examineStage(List<JoinRun> joins, boolean isExplained) {
    Map<JoinRun, Optional<LoggedDecision>> decisions = new LinkedHashMap<>();
    joins.forEach(join -> decisions.put(join, unclaimed.claim(join.join())));
    Function<JoinRun, Optional<LoggedDecision>> decisionOf =
        join -> requireNonNull(decisions.get(join));
    List<Function<JoinRun, Optional<Finding>>> rules =
        List.of(
            join -> NestedLoop.find(join).filter(this::matters),
            join -> Explosion.find(join, decisionOf.apply(join), leastMillis),
            join -> FewTasks.find(join).filter(this::matters),
            join -> new JoinSkew(join, decisionOf.apply(join)).find(leastMillis),
            join -> Spill.find(join).filter(this::matters),
            join -> new NotTheJoin(join).find().filter(this::matters));
    Map<JoinRun, List<Finding>> ofStage = new HashMap<>();
    for (Function<JoinRun, Optional<Finding>> rule : rules) {
      for (JoinRun join : joins) {
        boolean isOpen =
            ofStage.values().stream().flatMap(List::stream).noneMatch(Finding::needsAction);
        if (isOpen && !isExplained) {
          rule.apply(join)
              .ifPresent(
                  found -> ofStage.computeIfAbsent(join, any -> new ArrayList<>()).add(found));
        }
      }
    }
    return joins.stream()
        .map(join -> describe(join, decisionOf.apply(join), ofStage.getOrDefault(join, List.of())))
        .toList();
  }

  private OperatorReport describe(
      JoinRun join, Optional<LoggedDecision> decision, List<Finding> ofStage) {
    List<Finding> findings = new ArrayList<>(ofStage);
    boolean isSlow = ofStage.stream().anyMatch(Finding::needsAction);
    boolean hasStraggler =
        isSlow && ofStage.stream().noneMatch(found -> found.cause() == Cause.SPILL);
    // Hints, huge broadcasts and multiplied rows are reported however little they cost. A missed
    // broadcast is not, beside a straggler whose fixes already include it.
    IgnoredHints.find(join, decision)
        .or(() ->
            Broadcasts.missed(join)
                .or(() -> LateFilter.find(join))
                .filter(found -> !hasStraggler && matters(found)))
        .ifPresent(findings::add);
    Broadcasts.oversized(join).ifPresent(findings::add);
    DuplicateKeys.find(join).ifPresent(findings::add);
    findings.sort(Comparator.comparingLong(found -> -found.lostMillis()));
    int planLine = listing.lineOf(join.join().node());
    picturesByPlanLine.put(planLine, () -> Pictures.of(join, hasStraggler));
    return new OperatorReport(
        PlanListing.asLine(join.join().title()),
        join.join().keyNames(),
        join.stage().id(),
        planLine,
        Optional.of(
            new OperatorReport.Rows(
                join.input(Side.LEFT).totalRows(),
                join.input(Side.RIGHT).totalRows(),
                join.outputRows())),
        Forecasts.of(join, decision),
        decision.map(LoggedDecision::hotKeys).orElse(List.of()),
        findings,
        Optional.empty());
  }

  private OperatorReport describe(OperatorSkew found) {
    int planLine = listing.lineOf(found.operator());
    picturesByPlanLine.put(planLine, () -> Pictures.of(found));
    return new OperatorReport(
        PlanListing.asLine(found.operator().name() + " " + found.keys()),
        found.keys(),
        found.stage().id(),
        planLine,
        Optional.empty(),
        Forecasts.of(found, query),
        List.of(),
        List.of(found.finding()),
        Optional.empty());
  }

  /** The first join whose broadcast was never sent. */
  private Optional<OperatorReport> blameBroadcast(Finding finding) {
    OptionalLong unknown = OptionalLong.empty();
    return query.plan().all().stream()
        .flatMap(node -> Join.of(node).stream())
        .filter(join ->
            join.broadcastSide()
                .filter(side -> run.total(join.input(side), Metric.DATA_SIZE) == 0)
                .isPresent())
        .findFirst()
        .map(join ->
            new OperatorReport(
                PlanListing.asLine(join.title()),
                join.keyNames(),
                OperatorReport.NO_STAGE,
                listing.lineOf(join.node()),
                Optional.of(new OperatorReport.Rows(unknown, unknown, unknown)),
                Forecasts.ofOversizedBroadcast(),
                List.of(),
                List.of(finding),
                Optional.empty()));
  }

  private boolean matters(Finding finding) {
    return finding.lostMillis() >= leastMillis;
  }

  /** Of a write, the rows that it was given. */
  private OptionalLong resultRows() {
    PlanNode top = query.plan().unwrapped();
    while (top.isWrite() && top.inputs().size() == 1) {
      top = top.inputs().get(0);
    }
    return query.state() == Query.State.SUCCEEDED ? run.rows(top) : OptionalLong.empty();
  }

  private static QueryReport.StageTimes times(StageRun stage) {
    Series millis = stage.millis();
    return new QueryReport.StageTimes(
        stage.id(), stage.size(), stage.elapsedMillis(), millis.median(), millis.max());
  }
}
