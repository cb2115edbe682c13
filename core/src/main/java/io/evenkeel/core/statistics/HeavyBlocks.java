package io.evenkeel.core.statistics;

import java.util.Arrays;
import java.util.stream.LongStream;

/**
 * The blocks whose rows are known, by partition. There may be millions, so a block is one {@code
 * long}, with its map task in the upper half and its rows in the lower.
 */
final class HeavyBlocks {
  private static final long MAX_ROWS = 0xFFFF_FFFFL;

  private final long[][] blocks;
  private final int[] counts;

  HeavyBlocks(int partitions) {
    this(new long[partitions][], new int[partitions]);
    Arrays.fill(blocks, new long[0]);
  }

  private HeavyBlocks(long[][] blocks, int[] counts) {
    this.blocks = blocks;
    this.counts = counts;
  }

  /** Returns the rows that it has kept, which are fewer only for a block of billions. */
  long add(int mapper, int partition, long rows) {
    int count = counts[partition]++;
    if (count == blocks[partition].length) {
      blocks[partition] = Arrays.copyOf(blocks[partition], count + count / 2 + 1);
    }
    long kept = Math.min(rows, MAX_ROWS);
    blocks[partition][count] = (long) mapper << Integer.SIZE | kept;
    return kept;
  }

  /** For reading only. It can share the blocks, since later ones are added past its counts. */
  HeavyBlocks snapshot() {
    return new HeavyBlocks(blocks.clone(), counts.clone());
  }

  /** The blocks of some partitions, in the order of their map tasks. */
  long[] of(int... partitions) {
    LongStream.Builder found = LongStream.builder();
    for (int partition : partitions) {
      Arrays.stream(blocks[partition], 0, counts[partition]).forEach(found);
    }
    return found.build().sorted().toArray();
  }

  static int mapper(long block) {
    return (int) (block >>> Integer.SIZE);
  }

  static long rows(long block) {
    return block & MAX_ROWS;
  }
}
