package io.evenkeel.cli;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.doctor.HtmlFile;
import io.evenkeel.cli.doctor.TextReport;
import io.evenkeel.doctor.Doctor;
import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.report.HtmlReport;
import io.evenkeel.doctor.report.JsonReport;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "doctor",
    sortOptions = false,
    description = "Says from an event log why each join was slow, and what fixes it.")
final class DoctorCommand implements Callable<Integer> {
  private static final String ANY = "ANY";

  private final Console console;

  @Parameters(
      paramLabel = "LOG",
      description = "An event log, a folder of them, or a history server's zip file.")
  Path log = Path.of("");

  @Option(
      names = "--against",
      paramLabel = "AFTER",
      description = "The log of a run with a fix, to compare with.")
  @Nullable Path against;

  @Option(names = "--html", paramLabel = "FILE", description = "Also write the report as a page.")
  @Nullable Path html;

  @Option(names = "--json", description = "Print JSON in place of text.")
  boolean json;

  @Option(
      names = "--fail-on",
      paramLabel = "CAUSE",
      split = ",",
      description =
          "Exit with 1 on findings with these codes, or with 'any', and on row counts that differ.")
  List<String> failOn = new ArrayList<>();

  @Option(
      names = "--min-lost",
      paramLabel = "SECONDS",
      description =
          "Report losses from this up. Default: 1 s, or 5%% of the query if that is more.")
  @Nullable Double minLost;

  DoctorCommand(Console console) {
    this.console = console;
  }

  @Override
  public Integer call() throws IOException {
    Set<Cause> fatal = fatalCauses();
    Optional<HtmlFile> page = Optional.ofNullable(html).map(HtmlFile::new);
    List<String> skipped = new ArrayList<>();
    Doctor doctor = new Doctor(Tolerances.of("--min-lost", minLost), skipped::add);
    boolean fails =
        against == null ? diagnose(doctor, page, fatal) : compare(doctor, against, page, fatal);
    skipped.forEach(problem -> console.note("skipped: " + problem));
    return fails ? Main.CHECK_FAILED : Main.OK;
  }

  private boolean diagnose(Doctor doctor, Optional<HtmlFile> page, Set<Cause> fatal)
      throws IOException {
    List<Diagnosis> diagnoses = new ArrayList<>(doctor.diagnose(log));
    diagnoses.sort(Comparator.comparingLong(diagnosis -> -diagnosis.lostMillis()));
    if (json) {
      JsonReport.write(diagnoses, console.out());
    } else {
      new TextReport(console.out()).print(diagnoses);
    }
    if (page.isPresent()) {
      page.get().write(HtmlReport.page(diagnoses), console);
    }
    return diagnoses.stream().anyMatch(diagnosis -> has(diagnosis, fatal));
  }

  private boolean compare(Doctor doctor, Path after, Optional<HtmlFile> page, Set<Cause> fatal)
      throws IOException {
    Change change = Change.between(only(doctor, log), only(doctor, after));
    if (json) {
      JsonReport.write(change, console.out());
    } else {
      new TextReport(console.out()).print(change);
    }
    if (page.isPresent()) {
      page.get().write(HtmlReport.page(change), console);
    }
    return has(change.after(), fatal) || (!fatal.isEmpty() && change.rowCountsDiffer());
  }

  private static Diagnosis only(Doctor doctor, Path path) throws IOException {
    List<Diagnosis> diagnoses = doctor.diagnose(path);
    if (diagnoses.size() > 1) {
      throw new UserError(
          "%s holds %s logs, and --against compares one with one"
              .formatted(path, diagnoses.size()));
    }
    return diagnoses.get(0);
  }

  private static boolean has(Diagnosis diagnosis, Set<Cause> causes) {
    return diagnosis.problems().stream().anyMatch(finding -> causes.contains(finding.cause()));
  }

  private Set<Cause> fatalCauses() {
    Set<Cause> causes = EnumSet.noneOf(Cause.class);
    for (String given : failOn) {
      String code = given.strip().toUpperCase(Locale.ROOT);
      List<Cause> named =
          Stream.of(Cause.values())
              .filter(cause -> code.equals(ANY) || code.equals(cause.name()))
              .toList();
      if (named.isEmpty()) {
        throw new UserError(
            "--fail-on got '%s', but takes 'any' or some of %s"
                .formatted(given, List.of(Cause.values())));
      }
      causes.addAll(named);
    }
    return causes;
  }
}
