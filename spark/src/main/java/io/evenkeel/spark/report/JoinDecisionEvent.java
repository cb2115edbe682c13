package io.evenkeel.spark.report;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.settings.Mode;
import java.util.List;
import org.apache.spark.scheduler.SparkListenerEvent;

/**
 * Posted on the listener bus for each join, window and sortable aggregate, when its stage is
 * planned. Spark writes it to the event log as JSON under this class's name, so the class must keep
 * its name and package.
 *
 * @param version of this format; fields may be added without changing it
 * @param executionId the SQL execution, or -1 if the query was planned outside one
 * @param reason the name of a {@link Reason}
 * @param hintReason likewise, or empty
 * @param savings likewise
 * @param keyTypes the SQL type of each key, where {@code hotKeys} show values
 */
public record JoinDecisionEvent(
    int version,
    long executionId,
    String mode,
    String operator,
    String joinType,
    String keys,
    String reason,
    String hintReason,
    List<String> savings,
    int skewedPartitions,
    int splits,
    long copiedRows,
    List<HotKey> hotKeys,
    List<String> keyTypes)
    implements SparkListenerEvent {

  private static final int VERSION = 1;

  static JoinDecisionEvent of(
      Decision decision, long executionId, Mode mode, List<HotKey> hotKeys, List<String> keyTypes) {
    return new JoinDecisionEvent(
        VERSION,
        executionId,
        mode.name(),
        decision.operator(),
        decision.joinType(),
        decision.keys(),
        decision.reason().name(),
        decision.hintReason().map(Reason::name).orElse(""),
        decision.savings().stream().map(Reason::name).toList(),
        decision.skewedPartitions(),
        decision.splits(),
        decision.copiedRows(),
        hotKeys,
        keyTypes);
  }
}
