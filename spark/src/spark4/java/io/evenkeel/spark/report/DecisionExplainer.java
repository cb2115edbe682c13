package io.evenkeel.spark.report;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.settings.Mode;
import io.evenkeel.core.settings.Settings;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.ExtendedExplainGenerator;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;

/** Adds a section to {@code EXPLAIN}, with a line for each join and each faulty setting. */
public final class DecisionExplainer implements ExtendedExplainGenerator {
  @Override
  public String title() {
    return "Evenkeel";
  }

  @Override
  public String generateExtendedInfo(SparkPlan plan) {
    List<String> lines =
        new ArrayList<>(Decisions.inQuery(plan).stream().map(Decision::describe).toList());
    if (lines.isEmpty()) {
      lines.add("No joins.");
    }
    lines.addAll(new Settings(Scala.map(plan.conf().getAllConfs())).problems());
    return String.join("\n", lines) + "\n";
  }

  /** A setting is Spark's only way to add to {@code EXPLAIN}. Other providers in it are kept. */
  static void list(SQLConf conf, Mode mode) {
    String key = SQLConf.EXTENDED_EXPLAIN_PROVIDERS().key();
    String ours = DecisionExplainer.class.getName();
    List<String> providers =
        new ArrayList<>(Arrays.asList(conf.getConfString(key, "").split("\\s*,\\s*")));
    providers.remove("");
    if (providers.contains(ours) == (mode != Mode.OFF)) {
      return;
    }
    if (!providers.remove(ours)) {
      providers.add(ours);
    }
    if (providers.isEmpty()) {
      conf.unsetConf(key);
    } else {
      conf.setConfString(key, String.join(",", providers));
    }
  }
}
