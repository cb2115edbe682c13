package io.evenkeel.doctor.log;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.LoggedDecision;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.plan.Metric;
import io.evenkeel.doctor.plan.PlanNode;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Reads the events of SQL executions. */
final class QueryEvents {
  private static final String ID = "executionId";
  private static final String PLAN = "sparkPlanInfo";
  private static final Set<String> SCAN_FACTS =
      Set.of(
          "DataFilters",
          "Format",
          "Location",
          "PartitionFilters",
          "ReadSchema",
          "SelectedBucketsCount");

  /** As text, a printed plan takes several times its bytes, and only its hints are wanted. */
  private static final int MAX_BYTES_TO_SEARCH_FOR_HINTS = 8 << 20;

  private final Application application;

  QueryEvents(Application application) {
    this.application = application;
  }

  void start(Json json, int eventBytes) throws IOException {
    long id = -1;
    long time = 0;
    String description = "";
    PlanNode plan = PlanNode.EMPTY;
    List<String> hintedJoins = List.of();
    Map<String, String> settings = Map.of();
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case ID -> id = json.number();
        case "time" -> time = json.count();
        case "description" -> description = json.text();
        case PLAN -> plan = node(json);
        case "modifiedConfigs" -> settings = json.texts(SparkSettings::matters);
        case "physicalPlanDescription" ->
            hintedJoins =
                eventBytes > MAX_BYTES_TO_SEARCH_FOR_HINTS ? List.of() : hintedJoins(json.text());
        default -> {}
      }
    }
    application.startQuery(id, new Query.Start(time, description, plan, hintedJoins, settings));
  }

  void replan(Json json) throws IOException {
    long id = -1;
    PlanNode plan = PlanNode.EMPTY;
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case ID -> id = json.number();
        case PLAN -> plan = node(json);
        default -> {}
      }
    }
    Optional<Query> query = application.query(id);
    if (query.isPresent()) {
      query.get().replan(plan);
    }
  }

  void end(Json json) throws IOException {
    long id = -1;
    long time = 0;
    String error = "";
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case ID -> id = json.number();
        case "time" -> time = json.count();
        case "errorMessage" -> error = json.text();
        default -> {}
      }
    }
    application.endQuery(id, time, error);
  }

  void driverValues(Json json) throws IOException {
    long id = -1;
    Map<Long, List<Long>> values = new HashMap<>();
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      if (field.equals(ID)) {
        id = json.number();
      } else if (field.equals("accumUpdates")) {
        for (List<Long> pair : json.list(() -> json.list(json::count))) {
          if (pair.size() == 2) {
            values.computeIfAbsent(pair.get(0), metric -> new ArrayList<>()).add(pair.get(1));
          }
        }
      }
    }
    application.query(id).ifPresent(query -> query.setDriverValues(values));
  }

  void decision(Json json) throws IOException {
    long id = -1;
    long splits = 0;
    Map<String, String> texts = new HashMap<>();
    List<String> savings = List.of();
    List<HotKey> hotKeys = List.of();
    List<String> keyTypes = List.of();
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case ID -> id = json.number();
        case "splits" -> splits = json.count();
        case "savings" -> savings = json.list(json::text);
        case "hotKeys" -> hotKeys = json.list(() -> hotKey(json));
        case "keyTypes" -> keyTypes = json.list(json::text);
        default -> texts.put(field, json.text());
      }
    }
    application.addDecision(
        id,
        new LoggedDecision(
            texts.getOrDefault("operator", ""),
            texts.getOrDefault("joinType", ""),
            texts.getOrDefault("keys", ""),
            texts.getOrDefault("reason", ""),
            texts.getOrDefault("hintReason", ""),
            savings,
            splits,
            hotKeys,
            keyTypes));
  }

  private static HotKey hotKey(Json json) throws IOException {
    boolean isNull = false;
    List<String> values = List.of();
    long leftRows = 0;
    long rightRows = 0;
    double share = 0;
    long outputRows = 0;
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case "isNull" -> isNull = json.isTrue();
        case "values" -> values = json.list(json::text);
        case "leftRows" -> leftRows = json.number();
        case "rightRows" -> rightRows = json.number();
        case "share" -> share = json.fraction();
        case "outputRows" -> outputRows = json.number();
        default -> {}
      }
    }
    return new HotKey(isNull, values, leftRows, rightRows, share, outputRows);
  }

  private static PlanNode node(Json json) throws IOException {
    String name = "";
    String text = "";
    List<PlanNode> children = new ArrayList<>(1);
    Map<Metric, Long> metrics = new EnumMap<>(Metric.class);
    Map<String, String> metadata = Map.of();
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case "nodeName" -> name = json.text();
        case "simpleString" -> text = json.text();
        case "metadata" -> metadata = json.texts(SCAN_FACTS::contains);
        case "children" -> {
          for (boolean more = json.firstElement(); more; more = json.nextElement()) {
            children.add(node(json));
          }
        }
        case "metrics" -> {
          for (boolean more = json.firstElement(); more; more = json.nextElement()) {
            addMetric(json, metrics);
          }
        }
        default -> {}
      }
    }
    return new PlanNode(name, text, children, metrics, metadata);
  }

  private static void addMetric(Json json, Map<Metric, Long> metrics) throws IOException {
    String label = "";
    long id = 0;
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      switch (field) {
        case "name" -> label = json.text();
        case "accumulatorId" -> id = json.count();
        default -> {}
      }
    }
    Optional<Metric> metric = Metric.labelled(label);
    if (metric.isPresent()) {
      metrics.put(metric.get(), id);
    }
  }

  private static List<String> hintedJoins(String printedPlans) {
    return printedPlans.lines().filter(line -> line.contains("Hint=(strategy=broadcast)")).toList();
  }
}
