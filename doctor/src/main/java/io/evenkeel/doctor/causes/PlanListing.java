package io.evenkeel.doctor.causes;

import static java.util.Objects.requireNonNull;

import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.PlanText;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A query's plan as a report keeps it: numbered lines of bounded length. */
final class PlanListing {
  private static final int MAX_LINE_LENGTH = 200;

  /** An exchange's id differs between runs, and a scan's details fill many lines. */
  private static final Pattern NOISE = Pattern.compile(", \\[(plan_)?id=\\d*]| Batched: .*");

  private final PlanNode plan;
  private final Map<PlanNode, Integer> lineByNode = new LinkedHashMap<>();

  PlanListing(PlanNode plan) {
    this.plan = plan;
    plan.all().forEach(node -> lineByNode.put(node, lineByNode.size()));
  }

  int lineOf(PlanNode node) {
    return requireNonNull(lineByNode.get(node));
  }

  List<QueryReport.PlanLine> lines() {
    List<QueryReport.PlanLine> lines = new ArrayList<>();
    for (PlanNode node : lineByNode.keySet()) {
      int depth = node.consumer().map(above -> lines.get(lineOf(above)).depth() + 1).orElse(0);
      String text = PlanText.withoutIds(asLine(node.text()));
      lines.add(new QueryReport.PlanLine(depth, NOISE.matcher(text).replaceAll("")));
    }
    return lines;
  }

  /** A table's name, or else the kind of scan and its files. */
  Set<String> sources() {
    return plan.leaves().stream()
        .map(leaf ->
            leaf.name().contains(".") ? leaf.name() : leaf.name() + " " + leaf.metadata("Location"))
        .map(PlanListing::asLine)
        .collect(Collectors.toUnmodifiableSet());
  }

  static String asLine(String text) {
    return Units.shortened(text, MAX_LINE_LENGTH);
  }
}
