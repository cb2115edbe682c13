package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.plan.WindowLayout.Part;
import io.evenkeel.core.plan.WindowLayout.Ties;
import io.evenkeel.core.statistics.ExchangeStatistics;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Decides which partitions of a window to cut, and into how many pieces. */
public final class WindowPlanner {
  /** For each piece. Pieces then differ from their aim by about a seventh. */
  public static final int SAMPLE_ROWS = 48;

  /** Sampling, shuffling and outlining a row cost about this much, where the window costs one. */
  private static final double COST_OF_CUTTING = 1.2;

  /** Samples and outlines pass through the driver. */
  private static final double MAX_DRIVER_BYTES = 32 << 20;

  /** A task that makes an outline buffers several times its size, and cannot spill that. */
  private static final long MAX_OUTLINE_BYTES = 8 << 20;

  private final JoinInput.Shuffled input;
  private final double[] work;
  private final Target target;

  public WindowPlanner(JoinInput.Shuffled input, PlannerLimits limits) {
    this.input = input;
    work = new double[input.statistics().partitions()];
    Arrays.setAll(work, partition -> input.work(slice(PartitionRange.of(partition))));
    // A window without PARTITION BY has no other partition to be compared with.
    target = work.length == 1 ? Target.ofTotal(work[0], limits) : Target.of(work, 0, limits);
  }

  /** The same partitions, with each skewed one in a range of its own. */
  public List<PartitionRange> refine(List<PartitionRange> ranges) {
    RangeRefiner refiner = new RangeRefiner(work, target, range -> false);
    return refiner.isUneven(ranges) ? refiner.refine(ranges) : ranges;
  }

  /** The reason is {@code veto} if a range would have been cut. */
  public WindowLayout keepWhole(List<PartitionRange> ranges, Reason veto) {
    return WindowLayout.uncut(
        ranges.stream().map(this::slice).toList(),
        ranges.stream().anyMatch(this::paysToCut) ? veto : Reason.WINDOW);
  }

  /**
   * @param outlineRows about the most rows that stand for one piece
   */
  public WindowLayout cut(List<PartitionRange> ranges, Ties ties, int outlineRows) {
    ExchangeStatistics statistics = input.statistics();
    double rowBytes =
        (double) statistics.totalBytes() / (double) Math.max(1, statistics.totalRows());
    double affordable = MAX_DRIVER_BYTES / (SAMPLE_ROWS + outlineRows) / Math.max(1, rowBytes);
    double cutWork =
        ranges.stream().filter(this::paysToCut).mapToDouble(range -> range.sum(work)).sum();
    double pieceWork = Math.max(target.pieceWork(), cutWork / affordable);

    List<Part> parts = new ArrayList<>();
    double copiedRows = 0;
    for (PartitionRange range : ranges) {
      int pieces = paysToCut(range) ? (int) Math.ceil(range.sum(work) / pieceWork) : 1;
      parts.add(part(slice(range), pieces));
      copiedRows += pieces > 1 ? input.rows(slice(range)) : 0;
    }
    return new WindowLayout(
        parts, ties, copiedRows > 0 ? Reason.WINDOW_CUT : Reason.WINDOW, (long) copiedRows);
  }

  /**
   * For a window on the pieces of another operator: as many again for each range that that split.
   */
  public static WindowLayout after(Layout below, Ties ties) {
    List<Part> parts =
        below.tasksByRange().stream()
            .map(tasks ->
                new Part(tasks.stream().<Source>map(Source.Upstream::new).toList(), tasks.size()))
            .toList();
    return new WindowLayout(
        parts, ties, below.scattersKeys() ? Reason.WINDOW_CUT : Reason.WINDOW, 0);
  }

  /**
   * How many of a part's planned splits may receive rows, once its largest rows are known. The plan
   * knows only the average row.
   *
   * @param totalSplitCount the planned splits of all parts, which share the driver's memory
   * @param outlineBytes an upper bound on the outline of one of this part's splits
   */
  public static int limitSplitCount(int splitCount, int totalSplitCount, long outlineBytes) {
    if (outlineBytes > MAX_OUTLINE_BYTES) {
      return 1;
    }
    double availableBytes = MAX_DRIVER_BYTES * splitCount / totalSplitCount;
    return (int) Math.max(1, Math.min(splitCount, availableBytes / (double) outlineBytes));
  }

  private Part part(Source.Slice whole, int pieces) {
    if (pieces <= 1) {
      return Part.whole(whole);
    }
    Slicer slicer = new Slicer(input, whole, 1);
    return new Part(List.copyOf(slicer.cut(Math.min(pieces, slicer.maxParts()))), pieces);
  }

  private boolean paysToCut(PartitionRange range) {
    double rangeWork = range.sum(work);
    return target.isSkewed(range, rangeWork)
        && target.isWorthCutting(rangeWork)
        // A cut is three more stages.
        && new SavingsPlanner(target.limits()).isLarge(rangeWork - target.pieceWork())
        && target.outlastsStageWith(rangeWork, COST_OF_CUTTING * rangeWork);
  }

  private Source.Slice slice(PartitionRange range) {
    return Source.Slice.withNullKeys(range, work.length, input.nullKeyPartition());
  }
}
