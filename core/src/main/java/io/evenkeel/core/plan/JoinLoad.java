package io.evenkeel.core.plan;

import io.evenkeel.core.join.Side;
import io.evenkeel.core.statistics.KeyPrint;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The estimated work of one join, for each partition. An ordinary key is taken to be unique on one
 * side. A frequent key costs the product of its rows on both.
 */
final class JoinLoad {
  private static final double EXPLOSION_FACTOR = 4;

  /** High enough that a dominant key gets every slot, and constant so that copying stays linear. */
  private static final double FEW_PARTNERS = 32;

  private final JoinNode join;
  private final Load left;
  private final Load right;

  /** Pairs emitted or tested. */
  final double[] pairs;

  private final Map<Long, Long> keyPairs = new HashMap<>();

  /** For each partition that has frequent keys, the one that makes most pairs. */
  private final Map<Integer, Long> heaviestKeys = new HashMap<>();

  JoinLoad(JoinNode join, Load left, Load right) {
    this.join = join;
    this.left = left;
    this.right = right;
    pairs = new double[left.rows.length];
    Arrays.setAll(
        pairs, p -> join.visitsPairs() ? Math.max(left.rows[p], right.rows[p]) : left.rows[p]);
    if (join.visitsPairs()) {
      addFrequentKeys();
    }
  }

  Load input(Side side) {
    return side.pick(left, right);
  }

  double work(int partition) {
    return left.work[partition] + right.work[partition] + pairs[partition];
  }

  /** The work for one side's NULL keys, which is to emit them if the join keeps them. */
  double nullKeyWork(Side side) {
    return join.input(side) instanceof JoinInput.Shuffled shuffled
            && join.output().emitsUnmatched(side)
        ? 2 * Load.work(shuffled.statistics(), shuffled.statistics().partitions())
        : 0;
  }

  /**
   * One side's rows of the key that makes most of a range's pairs, or all its rows if none does.
   */
  double rowsOfHeaviestKey(PartitionRange range, Side side) {
    double half = range.sum(pairs) / 2;
    return range
        .each()
        .boxed()
        .flatMap(partition -> Stream.ofNullable(heaviestKeys.get(partition)))
        .filter(key -> pairsOf(key) > half)
        .findFirst()
        .map(input(side)::rowsOf)
        .orElseGet(() -> Math.max(1, range.sum(input(side).rows)));
  }

  /** Whether there is work that the sizes of the inputs' partitions give no sign of. */
  boolean hasHiddenWork(Target target) {
    PartitionRange all = new PartitionRange(0, pairs.length);
    return all.sum(pairs) > EXPLOSION_FACTOR * (all.sum(left.rows) + all.sum(right.rows))
        || nullKeyWork(Side.LEFT) + nullKeyWork(Side.RIGHT) > target.pieceWork();
  }

  /** The join's result, as the input of another. */
  Load output() {
    return join.output().emitsAllPairs() ? new Load(pairs, pairs, keyPairs) : left;
  }

  private double pairsOf(long key) {
    return keyPairs.getOrDefault(key, 0L).doubleValue();
  }

  private void addFrequentKeys() {
    Set<Long> keys = new HashSet<>(left.keyRows.keySet());
    keys.addAll(right.keyRows.keySet());
    for (long key : keys) {
      double leftRows = left.rowsOf(key);
      double rightRows = right.rowsOf(key);
      double partners = Math.min(leftRows, rightRows);
      // A semi or anti join stops at a row's first partner, which as a rule comes early.
      boolean visitsFew = join.residual() == Residual.SEARCHED || !join.output().emitsAllPairs();
      double product =
          Math.max(leftRows, rightRows) * (visitsFew ? Math.min(partners, FEW_PARTNERS) : partners);
      keyPairs.put(key, (long) product);
      heaviestKeys.merge(
          KeyPrint.partition(key),
          key,
          (one, other) -> pairsOf(one) >= pairsOf(other) ? one : other);
      pairs[KeyPrint.partition(key)] += product - Math.max(leftRows, rightRows);
    }
  }
}
