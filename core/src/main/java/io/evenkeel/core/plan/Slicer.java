package io.evenkeel.core.plan;

import io.evenkeel.core.plan.Source.Slice;
import io.evenkeel.core.statistics.ExchangeStatistics;
import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.core.statistics.RowsByMapper;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;

/**
 * Cuts some partitions of a shuffled side into slices of about equal rows. It cuts between map
 * tasks where it can, since then nothing is fetched twice, and by content within a block that is
 * too large.
 */
final class Slicer implements SideParts.Cutter {
  /** A block is shared out once it has this many times a slice's rows. */
  private static final double OVERSIZE = 1.5;

  private static final int SHARES_PER_PAIR = 8;
  private static final int MAX_DEALT_KEYS = 8;

  private final ExchangeStatistics statistics;
  private final Slice whole;
  private final RowsByMapper blocks;
  private final double rows;
  private final int maxShares;

  /**
   * @param maxShares the most slices that may fetch one block; each fetches all of it
   */
  Slicer(JoinInput.Shuffled input, Slice whole, int maxShares) {
    statistics = input.statistics();
    this.whole = whole;
    this.maxShares = input.reproducible() ? maxShares : 1;
    blocks = statistics.rowsByMapper(whole.eachPartition().toArray());
    rows = blocks.between(0, blocks.mappers());
  }

  /** Fetching and dropping a row costs about this many times less than joining it. */
  static int maxShares(double pairs, double sideWork) {
    return (int) (SHARES_PER_PAIR * Math.max(1, pairs / Math.max(1, sideWork)));
  }

  /** The count past which the largest slice stops shrinking. */
  @Override
  public int maxParts() {
    double largestBlock = blocks.most();
    return largestBlock == 0
        ? 1
        : (int) Math.max(1, Math.min(rows, Math.rint(rows / largestBlock * maxShares)));
  }

  /** About that many slices and at most twice as many, which hold each row exactly once. */
  @Override
  public List<Slice> cut(int parts) {
    if (parts == 1 || rows == 0) {
      return List.of(whole);
    }
    double sliceRows = rows / parts;
    List<Slice> slices = new ArrayList<>();
    for (int start = 0, end; start < blocks.mappers(); start = end) {
      end = endOfRun(start, sliceRows);
      Slice run = whole.ofMappers(start, end == blocks.mappers() ? Slice.LAST_MAPPER : end);
      // A block that is too large ends its run, so no other need be looked at.
      int shares = sharesFor(lastBlock(start, end) / sliceRows);
      List<Long> dealt = shares == 1 ? List.of() : frequentKeys();
      for (int share = 0; share < shares; share++) {
        slices.add(run.ofShare(new Share(share, shares, dealt)));
      }
    }
    return List.copyOf(slices);
  }

  /** The next map task with rows, most of which would lie past a slice that begins at the start. */
  private int endOfRun(int start, double sliceRows) {
    int full =
        first(
            start + 1,
            blocks.mappers(),
            mapper -> {
              double taken = blocks.between(start, mapper);
              // A short run of small blocks is not worth a task, and rides along with the next
              // block.
              return taken > sliceRows / 2
                  && taken + blocks.between(start, mapper + 1) > 2 * sliceRows;
            });
    return first(full, blocks.mappers(), mapper -> blocks.between(full, mapper + 1) > 0);
  }

  /** The rows of a run's last map task that has any. */
  private double lastBlock(int start, int end) {
    return blocks.of(first(start, end, mapper -> blocks.between(mapper + 1, end) == 0));
  }

  private int sharesFor(double slicesOfBlock) {
    return slicesOfBlock < OVERSIZE ? 1 : (int) Math.min(maxShares, Math.round(slicesOfBlock));
  }

  /** The first of {@code [start, end)} that passes a test that all later ones pass, or the end. */
  private static int first(int start, int end, IntPredicate test) {
    int low = start;
    int high = end;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private List<Long> frequentKeys() {
    return statistics.mostFrequentKeys().stream()
        .filter(key -> whole.contains(KeyPrint.partition(key)))
        .limit(MAX_DEALT_KEYS)
        .toList();
  }
}
