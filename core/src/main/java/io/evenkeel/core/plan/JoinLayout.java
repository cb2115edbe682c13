package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The tasks of one join.
 *
 * <p>When a judged side is copied to several pieces, no piece can judge it. A stage of <em>witness
 * tasks</em> then runs first. For each copied row that has a partner in its piece, a witness task
 * keeps one such partner. A row has a partner among the witnesses exactly if it has one at all, so
 * one more task joins the copied side to the witnesses and judges it there.
 *
 * @param tasks in order of their partition range
 * @param leftStashes for each {@link Source.Stashed} group of the left side, its upstream
 *     partitions
 */
public record JoinLayout(
    List<JoinTask> tasks,
    List<JoinTask> witnessTasks,
    List<List<Integer>> leftStashes,
    List<List<Integer>> rightStashes,
    Reason reason,
    int skewedPartitions,
    int splits,
    long copiedRows)
    implements Layout {

  /** One task for each pair of sources. */
  public static JoinLayout zipping(
      List<? extends Source> lefts,
      List<? extends Source> rights,
      JoinOutput output,
      Side buildSide) {
    if (lefts.size() != rights.size()) {
      throw new IllegalArgumentException(
          "A join's sides have %s and %s partitions".formatted(lefts.size(), rights.size()));
    }
    List<JoinTask> tasks =
        IntStream.range(0, lefts.size())
            .mapToObj(i -> new JoinTask(lefts.get(i), rights.get(i), output, buildSide, i))
            .toList();
    return new JoinLayout(tasks, List.of(), List.of(), List.of(), Reason.HASH_JOIN, 0, 0, 0);
  }

  public List<List<Integer>> stashes(Side side) {
    return side.pick(leftStashes, rightStashes);
  }

  @Override
  public List<List<Integer>> tasksByRange() {
    List<List<Integer>> byRange = new ArrayList<>();
    for (int task = 0; task < tasks.size(); task++) {
      if (tasks.get(task).group() == byRange.size()) {
        byRange.add(new ArrayList<>());
      }
      byRange.get(byRange.size() - 1).add(task);
    }
    return byRange;
  }

  /** False for a split whose pieces are all witness tasks. */
  @Override
  public boolean scattersKeys() {
    return !tasks.isEmpty() && tasks.get(tasks.size() - 1).group() + 1 < tasks.size();
  }

  /** Whether some rows go through a shuffle inside the join. */
  public boolean shufflesAgain() {
    return !witnessTasks.isEmpty() || !leftStashes.isEmpty() || !rightStashes.isEmpty();
  }

  public boolean isSplit() {
    return skewedPartitions > 0;
  }
}
