package io.evenkeel.doctor.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.change.QueryChange;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.Picture;
import io.evenkeel.doctor.diagnosis.Units;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The report as a page with no script and no link to anything outside itself. */
public final class HtmlReport {
  private static final String STYLES = readStyles();

  /** Healthy joins beyond this many are only counted. */
  private static final int MAX_HEALTHY_JOINS = 50;

  private final Html html = new Html();
  private int sections;

  private HtmlReport() {}

  public static String page(List<Diagnosis> diagnoses) {
    HtmlReport report = new HtmlReport();
    return report.page(diagnoses.get(0).name(), () -> diagnoses.forEach(report::diagnosis));
  }

  public static String page(Change change) {
    HtmlReport report = new HtmlReport();
    return report.page(change.before().name(), () -> report.change(change));
  }

  /** For the inside of another page. */
  public static String fragment(Diagnosis diagnosis) {
    HtmlReport report = new HtmlReport();
    report.body(() -> report.diagnosis(diagnosis));
    return report.html.toString();
  }

  private String page(String name, Runnable content) {
    html.markup(
        """
        <!DOCTYPE html>
        <html lang="en"><head><meta charset="utf-8">
        <meta name="viewport" content="width=device-width, initial-scale=1">
        <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
        """);
    html.element("title", "Evenkeel doctor: " + name).markup("</head>");
    return html.within("body", () -> body(content)).markup("</html>\n").toString();
  }

  private void body(Runnable content) {
    html.within("style", () -> html.markup(STYLES)).within("main", content, "class", "evenkeel");
  }

  private void diagnosis(Diagnosis diagnosis) {
    header(
        Wording.application(diagnosis),
        diagnosis.verdict(),
        diagnosis.notes(),
        diagnosis.problems().isEmpty() ? "good" : "bad");
    cases(diagnosis);
  }

  private void change(Change change) {
    List<String> notes = new ArrayList<>(Wording.notes(change));
    change.unpaired().forEach(query -> notes.add(Wording.unpaired(query)));
    boolean isWell = change.after().problems().isEmpty() && !change.rowCountsDiffer();
    header(Wording.application(change.before()), change.verdict(), notes, isWell ? "good" : "bad");
    change.queries().forEach(query -> html.within("section", () -> queryChange(query)));
    html.element("h2", "Before").element("p", change.before().verdict());
    cases(change.before());
    html.element("h2", "After").element("p", change.after().verdict());
    cases(change.after());
  }

  private void header(String subject, String verdict, List<String> notes, String mood) {
    html.within(
        "header",
        () -> {
          html.element("div", "Evenkeel doctor · " + subject, "class", "soft")
              .element("h1", verdict);
          notes.forEach(note -> html.element("p", note));
        },
        "class",
        mood);
  }

  private void cases(Diagnosis diagnosis) {
    List<Diagnosis.Case> all = diagnosis.cases();
    List<Diagnosis.Case> notable = all.stream().filter(one -> one.operator().isNotable()).toList();
    if (notable.size() > 1) {
      html.within("table", () -> contents(notable));
    }
    for (Diagnosis.Case one : notable) {
      html.within("section", new CaseHtml(html, one)::write, "id", "case-" + sections++);
    }
    List<Diagnosis.Case> healthy = all.stream().filter(one -> !one.operator().isNotable()).toList();
    if (!healthy.isEmpty()) {
      html.element("h3", Units.count(healthy.size(), "healthy join", "healthy joins"));
      healthy.stream()
          .sorted(Comparator.comparingLong(one -> -one.query().millis()))
          .limit(MAX_HEALTHY_JOINS)
          .forEach(one ->
              html.details(
                  Wording.operator(one.operator()) + " · " + Wording.query(one.query()),
                  () -> html.within("section", new CaseHtml(html, one)::write)));
    }
  }

  private void contents(List<Diagnosis.Case> cases) {
    html.row("th", List.of("cause", "operator", "query", "time lost"));
    for (int i = 0; i < cases.size(); i++) {
      OperatorReport operator = cases.get(i).operator();
      String cause = Wording.headline(operator);
      String anchor = "#case-" + (sections + i);
      String query = String.valueOf(cases.get(i).query().id());
      html.within(
          "tr",
          () ->
              html.within("td", () -> html.element("a", cause, "href", anchor))
                  .element("td", operator.title())
                  .element("td", query)
                  .element("td", Units.duration(operator.lostMillis())));
    }
  }

  private void queryChange(QueryChange change) {
    html.element("h2", "Before against after")
        .element("p", Wording.query(change.before()), "class", "soft")
        .element("p", Wording.saving(change));
    change.joins().stream()
        .max(
            Comparator.comparingLong(
                join -> join.before().picture().map(Charts::lengthOf).orElse(0L)))
        .filter(join -> join.before().picture().isPresent() && join.after().picture().isPresent())
        .ifPresent(join ->
            timelines(join.before().picture().orElseThrow(), join.after().picture().orElseThrow()));
    html.table(Wording.figures(change));
    html.table(Wording.stages(change));
    html.element("p", Wording.planChange(change));
  }

  private void timelines(Picture before, Picture after) {
    long axis = Math.max(Charts.lengthOf(before), Charts.lengthOf(after));
    Charts charts = new Charts(html);
    html.within(
        "div",
        () -> {
          charts.timeline("The join's tasks before", before, axis);
          charts.timeline("The join's tasks after", after, axis);
        },
        "class",
        "pair");
  }

  private static String readStyles() {
    try (InputStream styles = HtmlReport.class.getResourceAsStream("report.css")) {
      return new String(requireNonNull(styles).readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
