package io.evenkeel.spark.balance;

import io.evenkeel.core.plan.PartitionRange;
import io.evenkeel.spark.exchange.ShuffleRead;
import io.evenkeel.spark.interop.Plans;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;

/** Changes to the nodes of one stage, gathered from the top down and applied from the bottom up. */
final class Edits {
  private final IdentityHashMap<SparkPlan, UnaryOperator<SparkPlan>> edits =
      new IdentityHashMap<>();

  /** The edit is given the node with its children already edited, and its earlier edits applied. */
  void add(SparkPlan node, UnaryOperator<SparkPlan> edit) {
    edits.merge(node, edit, (earlier, later) -> original -> later.apply(earlier.apply(original)));
  }

  SparkPlan applyTo(SparkPlan node) {
    return edits
        .getOrDefault(node, UnaryOperator.identity())
        .apply(Plans.mapChildren(node, this::applyTo));
  }

  /** Makes every shuffle under the node use the new ranges, and returns the ranges in force. */
  List<PartitionRange> changeRanges(
      SparkPlan node, List<PartitionRange> ranges, List<PartitionRange> refined) {
    List<SparkPlan> readers =
        Plans.nodes(node).filter(AQEShuffleReadExec.class::isInstance).toList();
    boolean allAlike =
        readers.stream()
            .allMatch(reader ->
                ShuffleRead.of(reader).map(ShuffleRead::ranges).equals(Optional.of(ranges)));
    if (refined.equals(ranges) || !allAlike) {
      return ranges;
    }
    readers.forEach(
        reader -> add(reader, same -> ShuffleRead.of(same).orElseThrow().withRanges(refined)));
    return refined;
  }
}
