package io.evenkeel.core.decision;

import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What happened to one join, window or aggregate. It holds no key values.
 *
 * @param operator the name of the plan node that runs it
 * @param joinType as Spark prints it, or "Window" or "Aggregate"
 * @param keys the columns that the left keys read, then those of the right; or just the keys'
 *     columns
 * @param hintReason what became of a hint, unless it simply chose the operator
 * @param savings what was done so that less data moves
 */
public record Decision(
    String operator,
    String joinType,
    String keys,
    Reason reason,
    Optional<Reason> hintReason,
    List<Reason> savings,
    int skewedPartitions,
    int splits,
    long copiedRows) {

  /** One line for a plan or a log. */
  public String describe() {
    String join = (operator + " " + joinType + " " + keys).strip();
    String figures =
        splits == 0
            ? ""
            : " Skewed partitions: %s, splits: %s.".formatted(skewedPartitions, splits);
    String notes =
        Stream.concat(hintReason.stream(), savings.stream())
            .map(why -> " %s. %s".formatted(why, why.explanation()))
            .collect(Collectors.joining());
    return "%s: %s. %s%s%s".formatted(join, reason, reason.explanation(), figures, notes);
  }
}
