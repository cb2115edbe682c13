package io.evenkeel.cli.doctor;

import io.evenkeel.cli.console.Prose;
import io.evenkeel.cli.console.TextTable;
import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.change.QueryChange;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.report.Table;
import io.evenkeel.doctor.report.Wording;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntPredicate;

/** The report for a terminal. Every line is escaped, since much of it comes from the log. */
public final class TextReport {
  private static final int MAX_SHOWN = 10;
  private static final String INDENT = "   ";

  private final PrintWriter out;
  private final Prose prose;

  public TextReport(PrintWriter out) {
    this.out = out;
    prose = new Prose(out);
  }

  public void print(List<Diagnosis> diagnoses) {
    for (int i = 0; i < diagnoses.size(); i++) {
      Diagnosis diagnosis = diagnoses.get(i);
      out.print(i == 0 ? "" : System.lineSeparator());
      prose.paragraph("", Wording.application(diagnosis));
      prose.paragraph("", diagnosis.verdict());
      diagnosis.notes().forEach(note -> prose.paragraph("", note));
      cases(diagnosis);
    }
  }

  public void print(Change change) {
    prose.paragraph("", change.verdict());
    Wording.notes(change).forEach(note -> prose.paragraph("", note));
    firstFew(change.unpaired(), query -> prose.paragraph("", Wording.unpaired(query)));
    firstFew(change.queries(), this::queryChange);
    if (change.after().cases().stream().anyMatch(one -> one.operator().isNotable())) {
      out.println();
      prose.paragraph("", "After the change:");
      cases(change.after());
    }
  }

  private void queryChange(QueryChange change) {
    out.println();
    prose.paragraph("", Wording.query(change.before()));
    prose.paragraph("", Wording.saving(change));
    prose.paragraph("", Wording.planChange(change));
    table("", Wording.figures(change), column -> false);
    table("", Wording.stages(change), column -> column > 1);
  }

  private void cases(Diagnosis diagnosis) {
    firstFew(
        diagnosis.cases().stream().filter(one -> one.operator().isNotable()).toList(),
        this::operator);
  }

  private void operator(Diagnosis.Case one) {
    OperatorReport operator = one.operator();
    out.println();
    prose.paragraph("", Wording.operator(operator));
    prose.paragraph("", Wording.query(one.query()));
    operator.findings().forEach(this::finding);
    if (!operator.hotKeys().isEmpty()) {
      table(INDENT, Wording.hotKeys(operator.hotKeys()), column -> column > 0);
      prose.paragraph(INDENT, Wording.hiddenValues(operator.hotKeys()));
    }
    out.println();
    prose.paragraph(INDENT, operator.evenkeel().label() + ": " + operator.evenkeel().text());
  }

  private void finding(Finding finding) {
    out.println();
    String lost =
        finding.lostMillis() == 0 ? "" : " " + Units.duration(finding.lostMillis()) + " lost.";
    prose.paragraph(
        INDENT, "%s: %s.%s".formatted(finding.cause(), finding.cause().headline(), lost));
    prose.paragraph(INDENT, finding.evidence());
    finding.checks().stream()
        .filter(check -> !check.passed())
        .forEach(check ->
            prose.paragraph(
                INDENT, "Failed check (%s): %s".formatted(check.name(), check.detail())));
    for (int i = 0; i < finding.fixes().size(); i++) {
      Fix fix = finding.fixes().get(i);
      String text = (fix.summary() + " " + Wording.gain(fix)).strip();
      out.println();
      if (i == 0) {
        prose.paragraph(INDENT, "Fix: " + text);
        prose.code("-- SQL", fix.sql());
        prose.code("# PySpark", fix.pyspark());
      } else {
        prose.paragraph(
            INDENT, (fix.sql().isEmpty() ? "Or: " : "Or (code in --html and --json): ") + text);
      }
    }
  }

  private <T> void firstFew(List<T> items, Consumer<T> print) {
    items.stream().limit(MAX_SHOWN).forEach(print);
    if (items.size() > MAX_SHOWN) {
      out.printf(
          "%n%s more are in the --html and --json reports.%n",
          Units.count(items.size() - MAX_SHOWN));
    }
  }

  private void table(String indent, Table table, IntPredicate isRightAligned) {
    StringWriter text = new StringWriter();
    new TextTable(table.header(), isRightAligned).print(new PrintWriter(text), table.rows());
    out.println();
    text.toString().lines().forEach(line -> out.println(indent + line));
  }
}
