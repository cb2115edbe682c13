package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.run.QueryRun;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Finds the tables of which filters keep few rows. */
final class Clustering implements Adviser {
  private final Map<String, ScannedTable> tables = new LinkedHashMap<>();

  @Override
  public void observe(QueryRun query) {
    Set<Long> counted = new HashSet<>();
    for (PlanNode node : query.query().plan().all()) {
      TableScan.of(node)
          // A plan shows a scan again under each reuse of its exchange.
          .filter(scan -> node.metricId(Metric.OUTPUT_ROWS).filter(counted::add).isPresent())
          .ifPresent(scan ->
              tables
                  .computeIfAbsent(
                      scan.table().id(),
                      id -> new ScannedTable(scan.table(), query.query().settings()))
                  .add(query, scan));
    }
  }

  @Override
  public List<Advice> advise(Tolerance tolerance, Consumer<String> notes) {
    return tables.values().stream().flatMap(table -> table.advise(tolerance).stream()).toList();
  }
}
