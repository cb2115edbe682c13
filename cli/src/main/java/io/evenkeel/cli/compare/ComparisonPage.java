package io.evenkeel.cli.compare;

import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.change.QueryChange;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.report.HtmlReport;
import java.util.Collection;
import java.util.List;

/** The doctor's report on the last run of each query, with Evenkeel off against on. */
public final class ComparisonPage {
  private ComparisonPage() {}

  public static String of(Collection<Comparison> comparisons) {
    List<QueryChange> queries =
        comparisons.stream()
            .flatMap(one ->
                one.diagnosis(Mode.OFF).queries().stream()
                    .flatMap(off ->
                        one.diagnosis(Mode.ON).queries().stream()
                            .map(on -> new QueryChange(off, on))))
            .toList();
    return HtmlReport.page(
        new Change(all(comparisons, Mode.OFF), all(comparisons, Mode.ON), queries, List.of()));
  }

  private static Diagnosis all(Collection<Comparison> comparisons, Mode mode) {
    List<QueryReport> queries =
        comparisons.stream().flatMap(one -> one.diagnosis(mode).queries().stream()).toList();
    String version = comparisons.iterator().next().diagnosis(mode).sparkVersion();
    return new Diagnosis("Evenkeel off against Evenkeel on", "", version, List.of(), queries);
  }
}
