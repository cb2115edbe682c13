package io.evenkeel.doctor.plan;

import io.evenkeel.core.join.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A join operator's arguments. Keys and condition are as Spark prints them.
 *
 * @param condition what pairs must satisfy beyond equal keys, or empty
 */
public record Join(
    PlanNode node, JoinType type, List<String> leftKeys, List<String> rightKeys, String condition) {

  /** The arguments that are neither keys, type nor condition. */
  private static final Pattern FLAG = Pattern.compile("\\w*Build(Left|Right)|true|false|\\w+=.*");

  /** Empty if the node is no join. */
  public static Optional<Join> of(PlanNode node) {
    String name = node.operator();
    boolean isProduct = name.endsWith("CartesianProduct");
    if (!(isProduct || name.endsWith("Join")) || node.inputs().size() != 2) {
      return Optional.empty();
    }
    List<List<String>> keys = new ArrayList<>();
    Optional<JoinType> type = isProduct ? Optional.of(JoinType.INNER) : Optional.empty();
    List<String> rest = new ArrayList<>();
    for (String argument : PlanText.split(node.arguments(), ", ")) {
      if (type.isEmpty() && argument.startsWith("[")) {
        keys.add(PlanText.firstList(argument));
      } else if (type.isEmpty()) {
        type = JoinType.of(argument);
      } else if (!FLAG.matcher(argument).matches()) {
        rest.add(argument);
      }
    }
    boolean keyed = keys.size() == 2 && keys.get(0).size() == keys.get(1).size();
    return type.map(known ->
        new Join(
            node,
            known,
            keyed ? keys.get(0) : List.of(),
            keyed ? keys.get(1) : List.of(),
            String.join(", ", rest)));
  }

  /** Whether the node is a join with no broadcast side. */
  public static boolean isShuffled(PlanNode node) {
    return of(node).filter(join -> join.broadcastSide().isEmpty()).isPresent();
  }

  public String operator() {
    return node.operator();
  }

  public PlanNode input(Side side) {
    return node.inputs().get(side.pick(0, 1));
  }

  public List<String> keys(Side side) {
    return side.pick(leftKeys, rightKeys);
  }

  /** The columns that the keys read, in the form of {@code Decision.keys}. */
  public String keyNames() {
    return leftKeys.isEmpty()
        ? ""
        : PlanText.columnNames(leftKeys.toString())
            + " = "
            + PlanText.columnNames(rightKeys.toString());
  }

  public boolean isSplit() {
    return node.isSplit();
  }

  public boolean isEvenkeels() {
    return node.isEvenkeels();
  }

  /** Whether it is one of the two operators whose skew AQE handles. */
  public boolean isSparksShuffledJoin() {
    return operator().equals("SortMergeJoin") || operator().equals("ShuffledHashJoin");
  }

  public boolean testsAllPairs() {
    return operator().endsWith("NestedLoopJoin") || operator().endsWith("CartesianProduct");
  }

  public Optional<Side> broadcastSide() {
    return Stream.of(Side.values()).filter(side -> input(side).isBroadcast()).findFirst();
  }

  public String title() {
    String on =
        leftKeys.isEmpty()
            ? PlanText.withoutIds(PlanText.withoutParentheses(condition))
            : keyNames();
    return (operator() + " " + type.printed() + " " + on).strip();
  }
}
