package io.evenkeel.cli.layout;

import io.evenkeel.cli.console.Prose;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.Code;
import io.evenkeel.doctor.layout.Advice;
import io.evenkeel.doctor.layout.LayoutSql;
import io.evenkeel.doctor.layout.WorkloadAdvice;
import java.io.PrintWriter;

/** The advice for a terminal. */
public final class AdviceReport {
  private static final String INDENT = "   ";

  private final Prose prose;

  public AdviceReport(PrintWriter out) {
    prose = new Prose(out);
  }

  public void print(WorkloadAdvice workload) {
    prose.paragraph("", workload.verdict());
    workload.notes().forEach(note -> prose.paragraph("", note));
    for (int i = 0; i < workload.advice().size(); i++) {
      print(i + 1, workload.advice().get(i));
    }
  }

  private void print(int number, Advice advice) {
    Advice.Steps steps = advice.steps();
    prose.out().println();
    prose.paragraph("", number + ". " + advice.summary());
    prose.paragraph(
        INDENT,
        "Saves about %s. %s".formatted(Units.duration(advice.savedMillis()), advice.evidence()));
    advice.warnings().forEach(warning -> prose.paragraph(INDENT, "Warning: " + warning));
    steps
        .copies()
        .forEach((table, copy) ->
            prose.paragraph(INDENT, "Afterwards, read %s in place of %s.".formatted(copy, table)));

    prose.code("-- Once", Code.sql(steps.statements()));
    prose.code(
        "# %s a checked copy. Add the --jars and --conf that it takes to reach the table."
            .formatted(steps.statements().isEmpty() ? "Write" : "Or write"),
        String.join("\n", steps.commands()));
    prose.code(
        "-- In the job",
        Code.sql(
            steps.settings().entrySet().stream()
                .map(setting -> LayoutSql.set(setting.getKey(), setting.getValue()))
                .toList()));
  }
}
