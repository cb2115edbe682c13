package io.evenkeel.cli.doctor;

import io.evenkeel.cli.measure.Median;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Gain;
import io.evenkeel.doctor.diagnosis.Tolerance;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Measures the doctor's predictions: runs each ailment at full size, pastes the first fix, and sets
 * the time saved against the predicted range. It is a benchmark, and no part of the tests.
 *
 * <p>Its arguments are the rows of the largest table, a seed, the timed runs each way, and a
 * pattern for the ailments' names.
 */
final class GainTrial {
  /** Half the default, as these queries take only seconds. */
  private static final Tolerance TOLERANCE = new Tolerance(500, 0);

  private final int runs;

  private GainTrial(int runs) {
    this.runs = runs;
  }

  public static void main(String[] args) throws IOException {
    long rows = Long.parseLong(args[0]);
    long seed = Long.parseLong(args[1]);
    GainTrial trial = new GainTrial(Integer.parseInt(args[2]));
    Predicate<Ailment> chosen = ailment -> ailment.name().matches(args[3]);
    List<Ailment> ailments =
        Stream.of(List.of(Ailment.healthy()), Ailment.all(rows), Ailment.notTheJoin())
            .flatMap(List::stream)
            .filter(chosen)
            .toList();
    trial.run(Map.of(), rows, seed, ailments);
    trial.run(
        Map.of("spark.testing.memory", "600000000"),
        rows,
        seed,
        Stream.of(Ailment.spill()).filter(chosen).toList());
  }

  private void run(Map<String, String> launchSettings, long rows, long seed, List<Ailment> ailments)
      throws IOException {
    if (ailments.isEmpty()) {
      return;
    }
    try (Clinic clinic = new Clinic(launchSettings)) {
      clinic.createTables(rows, seed, ailments);
      clinic.run(ailments.get(0));
      for (Ailment ailment : ailments) {
        System.out.println(ailment + " | " + measure(clinic, ailment));
      }
    }
  }

  /** The prediction comes from the first run alone, as a user's would. */
  private String measure(Clinic clinic, Ailment ailment) throws IOException {
    List<Clinic.Visit> before = new ArrayList<>(List.of(clinic.run(ailment)));
    List<Finding> findings = clinic.diagnose(TOLERANCE).apply(before.get(0)).findings();
    String codes = findings.stream().map(Finding::cause).toList().toString();
    Optional<Fix> fix =
        findings.stream()
            .limit(1)
            .flatMap(finding -> finding.fixes().stream())
            .findFirst()
            .filter(first -> first.kind() != Fix.Kind.ADVICE && !first.sql().contains("<the "));
    if (fix.isEmpty() || runs == 0) {
      return codes + " | " + before.get(0).millis();
    }
    List<Clinic.Visit> after = new ArrayList<>(List.of(clinic.run(ailment, fix.get())));
    while (after.size() < runs) {
      before.add(clinic.run(ailment));
      after.add(clinic.run(ailment, fix.get()));
    }
    long saved =
        Math.round(
            Median.of(before, Clinic.Visit::millis) - Median.of(after, Clinic.Visit::millis));
    return "%s | %s | before %s | after %s | saved %s | predicted %s | %s | rows %s"
        .formatted(
            codes,
            fix.get().kind(),
            before.stream().map(Clinic.Visit::millis).toList(),
            after.stream().map(Clinic.Visit::millis).toList(),
            saved,
            fix.get().gain().map(Gain::describe).orElse("none"),
            fix.get().gain().filter(gain -> gain.contains(saved)).isPresent()
                ? "inside"
                : "outside",
            after.stream().allMatch(visit -> visit.rows().equals(before.get(0).rows()))
                ? "equal"
                : "DIFFER");
  }
}
