package io.evenkeel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.report.Decisions;
import io.evenkeel.testing.Program.Action;
import io.evenkeel.testing.Program.Result;
import io.evenkeel.testing.ProgramSettings.Profile;
import io.evenkeel.testing.ShuffleFaults.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;

/** The random program of one seed, with its settings and faults, run with Evenkeel on and off. */
public final class ProgramComparison {
  /** A scan under a runtime filter read fewer rows than on stock Spark. */
  public static final String SCAN_PRUNED = "SCAN_PRUNED";

  private final SparkSession session;
  private final Profile profile;
  private final Program program;
  private final boolean dependsOnPlan;
  private final SessionSettings settings;
  private final List<Fault> faultKinds = new ArrayList<>();
  private final ShuffleFaults faults;

  /** The session needs {@link UnreliableShuffleManager#SETTINGS} and the views of the tables. */
  public ProgramComparison(SparkSession session, StoredTables tables, long seed) {
    this.session = session;
    Dice dice = new Dice(seed);
    profile = dice.oneIn(4) ? Profile.NO_BROADCASTS : dice.pick(Profile.values());
    RandomProgram generator = new RandomProgram(tables, profile, dice);
    program = generator.generate();
    dependsOnPlan = generator.dependsOnPlan();
    settings = ProgramSettings.createRandom(profile, dice);
    if (dice.oneIn(2)) {
      faultKinds.addAll(List.of(Fault.REORDER_RECORDS, Fault.IGNORE_OPEN_MAP_RANGE));
      if (dice.oneIn(5)) {
        faultKinds.add(Fault.LOSE_MAP_OUTPUT);
        // Spark's own partial results of these functions change with the order of their input.
        boolean hasStableChecksums =
            Stream.of("collect_", "median").noneMatch(program.toString()::contains);
        settings.set(SessionSettings.RETRY_ON_CHECKSUM_MISMATCH, hasStableChecksums);
      }
    }
    faults = new ShuffleFaults(seed, faultKinds.toArray(Fault[]::new)).limitLosses(2);
  }

  /** Asserts stock Spark's result, and returns the names of the reasons and features reached. */
  public Set<String> assertSameResult() {
    List<SparkPlan> stockPlans = new ArrayList<>();
    Result expected = Run.collectPlans(session, stockPlans, this::executeReference);
    List<SparkPlan> plans = new ArrayList<>();
    Supplier<Result> execution = () -> faults.injectDuring(() -> program.execute(session));
    Result actual =
        Run.collectPlans(session, plans, () -> settings.applyDuring(session, execution));

    assertThat(actual.schema()).isEqualTo(expected.schema());
    SparkPlan plan =
        plans.stream()
            .filter(candidate -> !Decisions.inQuery(candidate).isEmpty())
            .findFirst()
            .orElse(plans.get(plans.size() - 1));
    Run.assertSameRows(actual.rows(), expected.rows(), plan);
    if (program.action() == Action.COLLECT_IN_ORDER) {
      assertThat(actual.rows().equals(expected.rows())).as("same row order from %s", plan).isTrue();
    }
    return listCoverage(plan, stockPlans, expected);
  }

  private Result executeReference() {
    Supplier<Result> execution = () -> program.collect(session);
    if (!dependsOnPlan) {
      return ProgramSettings.createReference().applyDuring(session, execution);
    }
    SessionSettings evenkeelOff = new SessionSettings().set("spark.evenkeel.mode", "off");
    return settings.applyDuring(session, () -> evenkeelOff.applyDuring(session, execution));
  }

  private Set<String> listCoverage(SparkPlan plan, List<SparkPlan> stockPlans, Result result) {
    Set<String> names = new TreeSet<>(List.of(profile.name(), program.action().name()));
    for (Decision decision : Decisions.inQuery(plan)) {
      names.add(decision.reason().name());
      decision.savings().forEach(saving -> names.add(saving.name()));
    }
    faultKinds.stream()
        .filter(fault -> faults.getCount(fault) > 0)
        .forEach(fault -> names.add(fault.name()));
    if (Plans.acrossStages(plan)
        .filter(node -> node.nodeName().equals("EvenkeelSkip"))
        .flatMap(ProgramComparison::listScans)
        .anyMatch(scan -> readsFewerRows(scan, stockPlans))) {
      names.add(SCAN_PRUNED);
    }
    if (result.rows().isEmpty()) {
      names.add("EMPTY_RESULT");
    }
    return names;
  }

  private static boolean readsFewerRows(FileSourceScanExec scan, List<SparkPlan> stockPlans) {
    return stockPlans.stream()
        .flatMap(ProgramComparison::listScans)
        .filter(stockScan -> stockScan.relation().location().equals(scan.relation().location()))
        .mapToLong(ProgramComparison::getRowCount)
        .min()
        .stream()
        .anyMatch(stockRowCount -> getRowCount(scan) < stockRowCount);
  }

  private static Stream<FileSourceScanExec> listScans(SparkPlan plan) {
    return Plans.acrossStages(plan)
        .filter(FileSourceScanExec.class::isInstance)
        .map(FileSourceScanExec.class::cast);
  }

  private static long getRowCount(SparkPlan scan) {
    return scan.longMetric("numOutputRows").value();
  }

  @Override
  public String toString() {
    return "%s\nShuffle faults: %s\n%s".formatted(program, faultKinds, settings);
  }
}
