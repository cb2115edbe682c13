package io.evenkeel.spark.report;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.QueryExecutions;
import io.evenkeel.spark.ui.EvenkeelTab;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reports on each query and each stage, once its plan is final. It changes no plan. */
public final class Reporter {
  private static final Logger LOG = LoggerFactory.getLogger(Reporter.class);

  private final Map<SparkSession, List<String>> reportedProblems =
      Collections.synchronizedMap(new WeakHashMap<>());

  public void report(SparkSession session, SparkPlan plan, Settings settings) {
    warnOfNewProblems(session, settings.problems());
    Mode mode = settings.get(Setting.MODE);
    DecisionExplainer.list(session.sessionState().conf(), mode);
    if (mode == Mode.OFF) {
      return;
    }
    SparkContext context = session.sparkContext();
    EvenkeelTab.attach(context);
    String execution = context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    long executionId = execution == null ? -1 : Long.parseLong(execution);
    // A cached plan is built in a copy of the session, which the user cannot query.
    SparkSession querySession =
        QueryExecutions.findCurrent()
            .<SparkSession>map(current -> current.query().sparkSession())
            .orElse(session);
    Decisions decisions = new Decisions();
    for (SparkPlan node : Plans.nodes(plan).toList()) {
      Optional<Decision> decision = decisions.of(node);
      if (decision.isPresent()) {
        List<HotKey> hotKeys = HotKeyReview.of(node, settings);
        JoinDecisionEvent event =
            JoinDecisionEvent.of(
                decision.get(), executionId, mode, hotKeys, HotKeyReview.keyTypes(node, hotKeys));
        DecisionsFunction.remember(querySession, event);
        context.listenerBus().post(event);
      }
    }
  }

  private void warnOfNewProblems(SparkSession session, List<String> problems) {
    List<String> reported = reportedProblems.put(session, problems);
    problems.stream()
        .filter(problem -> reported == null || !reported.contains(problem))
        .forEach(LOG::warn);
  }
}
