package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.Source.Slice;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Lays out joins without a key, in which given rows of one side must meet given rows of the other.
 */
public final class CrossPlanner {
  /**
   * Rows that must meet.
   *
   * @param pairs how many pairs are expected to be visited
   */
  public record Meeting(Slice left, Slice right, JoinOutput output, double pairs) {
    static Meeting of(Side side, Slice ofSide, Slice ofOther, JoinOutput output, double pairs) {
      return new Meeting(side.pick(ofSide, ofOther), side.pick(ofOther, ofSide), output, pairs);
    }

    Slice slice(Side side) {
      return side.pick(left, right);
    }
  }

  private final JoinInput.Shuffled left;
  private final JoinInput.Shuffled right;
  private final PlannerLimits limits;

  public CrossPlanner(JoinInput.Shuffled left, JoinInput.Shuffled right, PlannerLimits limits) {
    this.left = left;
    this.right = right;
    this.limits = limits;
  }

  /** Cuts each meeting that is too large for one task into a grid. */
  public JoinLayout layOut(List<Meeting> meetings) {
    Target target = Target.ofTotal(meetings.stream().mapToDouble(this::work).sum(), limits);
    TaskList tasks = new TaskList();
    for (Meeting meeting : meetings) {
      layOut(meeting, target, tasks);
      tasks.endGroup();
    }
    return tasks.toLayout(List.of(), List.of(), Reason.HASH_JOIN);
  }

  private void layOut(Meeting meeting, Target target, TaskList tasks) {
    double leftWork = left.work(meeting.left());
    double rightWork = right.work(meeting.right());
    List<Slice> lefts = List.of(meeting.left());
    List<Slice> rights = List.of(meeting.right());
    if (target.isWorthCutting(work(meeting))) {
      Slicer leftSlicer =
          new Slicer(left, meeting.left(), Slicer.maxShares(meeting.pairs(), leftWork));
      Slicer rightSlicer =
          new Slicer(right, meeting.right(), Slicer.maxShares(meeting.pairs(), rightWork));
      Grid grid =
          Grid.choose(
              meeting.output(),
              new Grid.Axis(leftWork, Math.max(1, leftWork), 1, leftSlicer.maxParts()),
              new Grid.Axis(rightWork, Math.max(1, rightWork), 1, rightSlicer.maxParts()),
              meeting.pairs(),
              target.pieceWork(),
              target.maxPieces(work(meeting)));
      lefts = leftSlicer.cut(grid.leftParts());
      rights = rightSlicer.cut(grid.rightParts());
    }
    Side lighter = leftWork / lefts.size() < rightWork / rights.size() ? Side.LEFT : Side.RIGHT;
    tasks.addGrid(
        meeting.output(),
        new TaskList.Parts(lefts, left.rows(meeting.left()), UnaryOperator.identity()),
        new TaskList.Parts(rights, right.rows(meeting.right()), UnaryOperator.identity()),
        // A task reads its probe side first, and if that is empty it need not open the other.
        isIdle(meeting, lighter) ? lighter.other() : lighter);
  }

  private double work(Meeting meeting) {
    return isIdle(meeting, Side.LEFT) || isIdle(meeting, Side.RIGHT)
        ? 0
        : left.work(meeting.left()) + right.work(meeting.right()) + meeting.pairs();
  }

  /** Whether that side seems to be empty, so that the meeting emits nothing. */
  private boolean isIdle(Meeting meeting, Side side) {
    return side.pick(left, right).rows(meeting.slice(side)) == 0
        && !meeting.output().emitsUnmatched(side.other());
  }
}
