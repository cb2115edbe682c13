package io.evenkeel.spark.ui;

import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.report.HtmlReport;
import io.evenkeel.spark.interop.SparkUi;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;

/** The doctor's report as a tab of the Spark UI. */
public final class EvenkeelTab {
  private static final String PATH = "evenkeel";
  private static final String RELOAD = "<meta http-equiv=\"refresh\" content=\"10\">";

  /** A UI that refuses the tab is asked only once. */
  private static final Set<SparkContext> TRIED = Collections.newSetFromMap(new WeakHashMap<>());

  private EvenkeelTab() {}

  /** Does nothing if the application has no UI, or has the tab already. */
  public static synchronized void attach(SparkContext context) {
    if (SparkUi.exists(context) && TRIED.add(context)) {
      LiveDoctor doctor = new LiveDoctor(context, Tolerance.DEFAULT);
      SparkUi.attachTab(context, PATH, () -> render(doctor.diagnosis()));
      // In a queue of its own, it can never make Spark's listeners drop events.
      context.listenerBus().addToQueue(doctor, PATH);
    }
  }

  private static String render(Diagnosis diagnosis) {
    boolean isChanging =
        diagnosis.queries().stream().anyMatch(query -> query.state() == Query.State.RUNNING);
    return (isChanging ? RELOAD : "") + HtmlReport.fragment(diagnosis);
  }
}
