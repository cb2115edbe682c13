package io.evenkeel.doctor.report;

import io.evenkeel.doctor.diagnosis.Check;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Forecast;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.Picture;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Units;
import java.util.List;

/** One operator's section of the page: its findings, charts, fixes and plan. */
final class CaseHtml {
  /** A longer plan is folded away. */
  private static final int MAX_OPEN_PLAN_LINES = 30;

  /** Of a longer plan still, only the lines round the operator are shown. */
  private static final int MAX_PLAN_LINES = 400;

  private final Html html;
  private final QueryReport query;
  private final OperatorReport operator;

  CaseHtml(Html html, Diagnosis.Case one) {
    this.html = html;
    query = one.query();
    operator = one.operator();
  }

  void write() {
    List<Finding> findings = operator.findings();
    if (findings.isEmpty()) {
      html.element("h2", Wording.headline(operator));
    } else {
      headline(findings.get(0));
    }
    html.element("p", Wording.operator(operator) + " · " + Wording.query(query), "class", "soft");
    findings.stream().limit(1).forEach(first -> html.element("p", first.evidence()));
    operator.picture().ifPresent(this::charts);
    hotKeys();
    findings.stream().limit(1).forEach(this::checksAndFixes);
    for (Finding further : findings.stream().skip(1).toList()) {
      html.markup("<hr>");
      headline(further);
      html.element("p", further.evidence());
      checksAndFixes(further);
    }
    Forecast evenkeel = operator.evenkeel();
    html.within(
        "p",
        () -> html.element("b", evenkeel.label() + ": ").text(evenkeel.text()),
        "class",
        "with");
    plan();
    html.details("The query", () -> html.element("pre", query.description()));
  }

  private void headline(Finding finding) {
    if (finding.lostMillis() > 0) {
      html.element("span", Units.duration(finding.lostMillis()) + " lost", "class", "lost");
    }
    html.within(
        "h2",
        () ->
            html.text(finding.cause().headline())
                .element("span", finding.cause().name(), "class", "code"));
  }

  private void charts(Picture picture) {
    Charts charts = new Charts(html);
    html.within(
        "div",
        () -> {
          picture.sizes().forEach(sizes -> charts.sizes(sizes, picture.tasks()));
          charts.timeline("Tasks over time", picture, Charts.lengthOf(picture));
        },
        "class",
        "pair");
  }

  private void hotKeys() {
    if (!operator.hotKeys().isEmpty()) {
      html.table(Wording.hotKeys(operator.hotKeys()));
      html.element("p", Wording.hiddenValues(operator.hotKeys()), "class", "soft");
    }
  }

  private void checksAndFixes(Finding finding) {
    if (!finding.checks().isEmpty()) {
      html.element("h3", "AQE's checks");
      html.within("table", () -> finding.checks().forEach(this::check), "class", "checks");
    }
    for (int i = 0; i < finding.fixes().size(); i++) {
      Fix fix = finding.fixes().get(i);
      if (i == 0) {
        html.element("h3", "The fix");
        html.within(
            "p",
            () ->
                html.text(fix.summary() + " ")
                    .element(
                        "span",
                        Wording.gain(fix),
                        "class",
                        fix.gain().isPresent() ? "gain" : "soft"));
        code(fix);
      } else {
        html.details("Or: " + fix.summary() + " " + Wording.gain(fix), () -> code(fix));
      }
    }
  }

  private void check(Check check) {
    html.within(
        "tr",
        () ->
            html.element(
                    "td",
                    (check.passed() ? "✓ " : "✗ ") + check.name(),
                    "class",
                    check.passed() ? "passed" : "failed")
                .element("td", check.detail()));
  }

  private void code(Fix fix) {
    if (!fix.sql().isEmpty()) {
      listing("SQL", fix.sql());
      listing("PySpark", fix.pyspark());
    }
  }

  private void listing(String language, String code) {
    html.within(
        "div",
        () ->
            html.element("span", language, "class", "soft").element("pre", code, "class", "paste"));
  }

  private void plan() {
    Runnable content = () -> html.within("pre", this::planLines, "class", "plan");
    if (query.plan().size() > MAX_OPEN_PLAN_LINES) {
      html.details("The plan", content);
    } else if (!query.plan().isEmpty()) {
      html.openDetails("The plan", content);
    }
  }

  private void planLines() {
    int first =
        Math.max(
            0,
            Math.min(
                operator.planLine() - MAX_PLAN_LINES / 4, query.plan().size() - MAX_PLAN_LINES));
    int end = Math.min(query.plan().size(), first + MAX_PLAN_LINES);
    html.text(first > 0 ? "...\n" : "");
    for (int i = first; i < end; i++) {
      QueryReport.PlanLine line = query.plan().get(i);
      html.text("  ".repeat(line.depth()));
      (i == operator.planLine() ? html.element("mark", line.text()) : html.text(line.text()))
          .text("\n");
    }
    html.text(end < query.plan().size() ? "...\n" : "");
  }
}
