package io.evenkeel.engine.filter;

import io.evenkeel.engine.batch.Words;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;

/**
 * A set of longs that may hold a few more than it was given, and never fewer. Keys that lie close
 * together get a bitmap, which is exact. Others get a Bloom filter of at least 16 bits a key, with
 * each key's three bits in one word, which lets about one in a hundred through.
 *
 * <pre>
 * words = bits... minimum maximum isExact
 * </pre>
 */
public final class KeySet {
  private static final int TRAILER_WORDS = 3;
  private static final int MAX_BITMAP_BITS_PER_KEY = 128;
  private static final long SMALL_BITMAP_BITS = 1 << 20;
  private static final long MAX_BITMAP_BITS = 1 << 28;
  private static final int KEYS_PER_BLOOM_WORD = 4;

  private final long[] words;
  private final long min;
  private final long max;
  private final boolean exact;
  private final int wordMask;

  /**
   * @param words as {@link #encode} made them
   */
  public KeySet(long[] words) {
    this.words = words;
    int size = words.length - TRAILER_WORDS;
    min = words[size];
    max = words[size + 1];
    exact = words[size + 2] != 0;
    wordMask = size - 1;
  }

  /** The set as a plain array, which any serializer can carry. */
  public static long[] encode(List<long[]> keys) {
    LongSummaryStatistics all = new LongSummaryStatistics();
    keys.forEach(some -> all.combine(Arrays.stream(some).summaryStatistics()));
    long span = all.getCount() == 0 ? 0 : all.getMax() - all.getMin();
    long affordable =
        Math.min(
            MAX_BITMAP_BITS, Math.max(SMALL_BITMAP_BITS, MAX_BITMAP_BITS_PER_KEY * all.getCount()));
    boolean exact = Long.compareUnsigned(span, affordable) < 0;
    int size =
        exact
            ? (int) (span / Long.SIZE + 1)
            : 2 * Integer.highestOneBit((int) (all.getCount() / KEYS_PER_BLOOM_WORD) + 1);
    long[] words = new long[size + TRAILER_WORDS];
    words[size] = all.getMin();
    words[size + 1] = all.getMax();
    words[size + 2] = exact ? 1 : 0;
    KeySet set = new KeySet(words);
    for (long[] some : keys) {
      for (long key : some) {
        long place = set.place(key);
        words[set.word(place)] |= set.bits(place);
      }
    }
    return words;
  }

  public boolean isExact() {
    return exact;
  }

  public boolean mayContain(long key) {
    return count(key) != 0;
  }

  /**
   * One if the set may hold the key, or else zero. It does not branch on the word that it loads.
   */
  int count(long key) {
    if (key < min || key > max) {
      return 0;
    }
    long place = place(key);
    long missing = bits(place) & ~words[word(place)];
    return (int) (~(missing | -missing) >>> (Long.SIZE - 1));
  }

  private long place(long key) {
    return exact ? key - min : Words.mix(0, key);
  }

  private int word(long place) {
    return exact ? (int) (place >>> 6) : (int) (place >>> 32) & wordMask;
  }

  /** A shift uses only the lowest six bits of its distance. */
  private long bits(long place) {
    return exact ? 1L << place : 1L << place | 1L << (place >>> 6) | 1L << (place >>> 12);
  }
}
