package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.diagnosis.Units;
import java.util.List;

/**
 * All that the logs of a workload suggest.
 *
 * @param advice what saves most comes first
 * @param notes what the logs lack, and why a costly table gets no advice
 */
public record WorkloadAdvice(
    int applications, long queries, long queryMillis, List<Advice> advice, List<String> notes) {

  public String verdict() {
    return "%s in %s took %s. %s would pay."
        .formatted(
            Units.count(queries, "query", "queries"),
            Units.count(applications, "application", "applications"),
            Units.duration(queryMillis),
            advice.isEmpty()
                ? "No change of layout"
                : Units.count(advice.size(), "change of layout", "changes of layout"));
  }
}
