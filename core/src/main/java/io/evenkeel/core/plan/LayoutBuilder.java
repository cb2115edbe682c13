package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.join.Side;
import io.evenkeel.core.plan.Source.Slice;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Lays out the tasks of one hash join, range by range. */
final class LayoutBuilder {
  private final JoinNode join;
  private final JoinLoad load;
  private final List<PartitionRange> ranges;
  private final Target target;
  private final SideParts leftParts;
  private final SideParts rightParts;
  private final TaskList tasks = new TaskList();
  private boolean sawSkew;

  /**
   * @param layouts gives the layout of a join that feeds this one
   */
  LayoutBuilder(
      JoinNode join,
      JoinLoad load,
      List<PartitionRange> ranges,
      Target target,
      Function<JoinNode, JoinLayout> layouts) {
    this.join = join;
    this.load = load;
    this.ranges = ranges;
    this.target = target;
    leftParts = partsOf(Side.LEFT, layouts);
    rightParts = partsOf(Side.RIGHT, layouts);
  }

  JoinLayout build() {
    for (int range = 0; range < ranges.size(); range++) {
      layOut(range);
      for (Side side : Side.values()) {
        layOutNullKeys(range, side);
      }
      tasks.endGroup();
    }
    Reason ifUnsplit =
        sawSkew ? join.splitVeto().orElse(Reason.SKEW_INDIVISIBLE) : Reason.HASH_JOIN;
    return tasks.toLayout(leftParts.stashes(), rightParts.stashes(), ifUnsplit);
  }

  private void layOut(int range) {
    PartitionRange partitions = ranges.get(range);
    double pairs = partitions.sum(load.pairs);
    double work = work(range, Side.LEFT) + work(range, Side.RIGHT) + pairs;
    boolean skewed = target.isSkewed(partitions, work) || join.hints().callsSkewed(partitions);
    boolean inPieces = leftParts.existingParts(range) > 1 || rightParts.existingParts(range) > 1;
    sawSkew |= skewed;
    if (!(skewed || inPieces) || join.splitVeto().isPresent()) {
      addGrid(range, List.of(leftParts.whole(range)), List.of(rightParts.whole(range)));
      return;
    }
    SideParts.Cutter left =
        leftParts.cutter(range, Slicer.maxShares(pairs, work(range, Side.LEFT)));
    SideParts.Cutter right =
        rightParts.cutter(range, Slicer.maxShares(pairs, work(range, Side.RIGHT)));
    Grid grid =
        Grid.choose(
            join.output(),
            axis(range, Side.LEFT, left),
            axis(range, Side.RIGHT, right),
            pairs,
            target.pieceWork(),
            target.maxPieces(work));
    addGrid(range, left.cut(grid.leftParts()), right.cut(grid.rightParts()));
  }

  private Grid.Axis axis(int range, Side side, SideParts.Cutter cutter) {
    int existing = parts(side).existingParts(range);
    double keyRows = load.rowsOfHeaviestKey(ranges.get(range), side);
    if (existing == 1) {
      int least =
          join.hints().callsSkewed(side, ranges.get(range)) ? Math.min(2, cutter.maxParts()) : 1;
      return new Grid.Axis(work(range, side), keyRows, least, cutter.maxParts());
    }
    // Crossing two sets of pieces would square the task count, so the lighter is put together.
    boolean gathered =
        parts(side.other()).existingParts(range) > 1 && lighterSide(range, 1, 1) == side;
    int parts = gathered ? 1 : existing;
    return new Grid.Axis(work(range, side), keyRows, parts, parts);
  }

  private void addGrid(int range, List<? extends Source> lefts, List<? extends Source> rights) {
    tasks.addGrid(
        join.output(),
        gridSide(range, Side.LEFT, lefts),
        gridSide(range, Side.RIGHT, rights),
        join.hints().buildSide().orElse(lighterSide(range, lefts.size(), rights.size())));
  }

  private TaskList.Parts gridSide(int range, Side side, List<? extends Source> sources) {
    return new TaskList.Parts(
        sources, ranges.get(range).sum(load.input(side).rows), parts(side)::shareable);
  }

  /** NULL keys match nothing, so their pieces need none of the other side. */
  private void layOutNullKeys(int range, Side side) {
    if (!(join.input(side) instanceof JoinInput.Shuffled input)
        || !ranges.get(range).contains(input.nullKeyPartition())) {
      return;
    }
    double work = load.nullKeyWork(side);
    sawSkew |= work > target.pieceWork();
    if (hasNullKeyTasks(side, input)) {
      Slicer slicer = new Slicer(input, Slice.whole(input.nullKeys()), Slicer.maxShares(0, work));
      int parts = (int) Math.min(slicer.maxParts(), Math.ceil(work / target.pieceWork()));
      slicer.cut(parts).forEach(slice -> tasks.addAlone(side, slice, join.output()));
    }
  }

  private boolean hasNullKeyTasks(Side side, JoinInput.Shuffled input) {
    double enough = join.hints().callsSkewed(side, input.nullKeys()) ? 0 : target.pieceWork() / 2;
    return join.splitVeto().isEmpty() && load.nullKeyWork(side) > enough;
  }

  private SideParts partsOf(Side side, Function<JoinNode, JoinLayout> layouts) {
    JoinInput input = join.input(side);
    if (input instanceof JoinInput.Shuffled shuffled) {
      boolean withNullKeys = join.output().emitsUnmatched(side) && !hasNullKeyTasks(side, shuffled);
      return new SideParts.OfShuffle(shuffled, ranges, withNullKeys);
    }
    return new SideParts.OfUpstream(
        input instanceof JoinInput.Joined lower
            ? layouts.apply(lower.join()).tasksByRange()
            : IntStream.range(0, ranges.size()).mapToObj(List::of).toList());
  }

  private Side lighterSide(int range, int leftPartCount, int rightPartCount) {
    return work(range, Side.LEFT) / leftPartCount < work(range, Side.RIGHT) / rightPartCount
        ? Side.LEFT
        : Side.RIGHT;
  }

  private double work(int range, Side side) {
    return ranges.get(range).sum(load.input(side).work);
  }

  private SideParts parts(Side side) {
    return side.pick(leftParts, rightParts);
  }
}
