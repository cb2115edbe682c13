package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** Collects a join's tasks group by group, with witnesses wherever a judged side is copied. */
final class TaskList {
  /**
   * One side of a grid.
   *
   * @param shareable gives a source with the same rows that several tasks may read
   */
  record Parts(List<? extends Source> sources, double rows, UnaryOperator<Source> shareable) {
    int count() {
      return sources.size();
    }
  }

  private final List<JoinTask> tasks = new ArrayList<>();
  private final List<JoinTask> witnessTasks = new ArrayList<>();
  private int group;
  private int tasksBefore;
  private int witnessTasksBefore;
  private int witnessGroups;
  private int splitGroups;
  private int splits;
  private double copiedRows;

  /** Adds a task for rows that need meet no others. */
  void addAlone(Side side, Source rows, JoinOutput output) {
    tasks.add(JoinTask.of(side, rows, new Source.Nothing(), output, side.other(), group));
  }

  /** Lets every left part meet every right part. */
  void addGrid(JoinOutput output, Parts left, Parts right, Side buildSide) {
    boolean settlesLeft = output.judges(Side.LEFT) && right.count() > 1;
    boolean settlesRight = output.judges(Side.RIGHT) && left.count() > 1;
    JoinOutput inPieces = settlesLeft ? output.withoutJudging(Side.LEFT) : output;
    inPieces = settlesRight ? inPieces.withoutJudging(Side.RIGHT) : inPieces;

    int passes = (inPieces.isEmpty() ? 0 : 1) + (settlesLeft ? 1 : 0) + (settlesRight ? 1 : 0);
    List<Source> lefts = toRead(left, passes * right.count() + (settlesLeft ? 1 : 0));
    List<Source> rights = toRead(right, passes * left.count() + (settlesRight ? 1 : 0));
    if (!inPieces.isEmpty()) {
      for (Source ofLeft : lefts) {
        for (Source ofRight : rights) {
          tasks.add(new JoinTask(ofLeft, ofRight, inPieces, buildSide, group));
        }
      }
    }
    if (settlesLeft) {
      settle(output, Side.LEFT, lefts, rights, buildSide);
    }
    if (settlesRight) {
      settle(output, Side.RIGHT, rights, lefts, buildSide);
    }
  }

  void endGroup() {
    int pieces = Math.max(tasks.size() - tasksBefore, witnessTasks.size() - witnessTasksBefore);
    if (pieces > 1) {
      splitGroups++;
      splits += pieces;
    }
    tasksBefore = tasks.size();
    witnessTasksBefore = witnessTasks.size();
    group++;
  }

  JoinLayout toLayout(
      List<List<Integer>> leftStashes, List<List<Integer>> rightStashes, Reason ifUnsplit) {
    return new JoinLayout(
        List.copyOf(tasks),
        List.copyOf(witnessTasks),
        leftStashes,
        rightStashes,
        splitGroups > 0 ? Reason.SKEW_SPLIT : ifUnsplit,
        splitGroups,
        splits,
        (long) copiedRows);
  }

  private List<Source> toRead(Parts parts, int reads) {
    copiedRows += parts.rows() * (reads - 1);
    return parts.sources().stream()
        .map(part -> reads > 1 ? parts.shareable().apply(part) : part)
        .toList();
  }

  /** Judges each part of a copied side against the witnesses from all parts of the other. */
  private void settle(
      JoinOutput output, Side side, List<Source> copied, List<Source> others, Side buildSide) {
    for (Source part : copied) {
      int witnesses = witnessGroups++;
      for (Source other : others) {
        witnessTasks.add(
            JoinTask.of(side, part, other, JoinOutput.onePartnerFor(side), buildSide, witnesses));
      }
      tasks.add(
          JoinTask.of(
              side,
              part,
              new Source.Witnesses(witnesses),
              output.onlyJudging(side),
              side.other(),
              group));
    }
  }
}
