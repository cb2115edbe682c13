package io.evenkeel.engine.batch;

import java.util.Arrays;

/**
 * Packs text from a small alphabet, such as digits, hex and identifiers, into four to six bits for
 * each byte.
 *
 * <p>Spark's compression looks for repeats. It is slowest on such text, where it finds many short
 * ones, and gains little there. Packed, the text is smaller and looks random, so it is passed over
 * quickly. Text with long repeats is left as it is, since packing would hide them.
 *
 * <pre>
 * text = bits(1), then if bits is 8: the bytes
 *                 otherwise: alphabet(2^bits), for every 8 bytes their codes in (bits) bytes,
 *                 and the last 0 to 7 bytes as they are
 * </pre>
 *
 * Both directions move whole words, so every array must have a word to spare.
 */
final class AlphabetCodec {
  private static final int MIN_BITS = 4;
  private static final int MAX_BITS = 6;

  /** Shorter text is not worth its alphabet. */
  private static final int MIN_LENGTH = 512;

  private static final int SAMPLED_BYTES = 1024;
  private static final long REPEAT_MASK = Words.lowBytes(6);
  private static final int SLOT_BITS = 10;

  private static final int UNKNOWN = -1;

  private final boolean[] seen = new boolean[256];
  private final byte[] codes = new byte[256];
  private final long[] recentRuns = new long[1 << SLOT_BITS];

  /** Writes at most {@code length + 1} bytes, and returns the position after them. */
  int encode(byte[] text, int length, byte[] out, int position) {
    int end = UNKNOWN;
    if (length >= MIN_LENGTH && !isRepetitive(text, length)) {
      // The start of a text mostly shows its whole alphabet, which saves a pass over the rest.
      int bits = bitsFor(text, Math.min(SAMPLED_BYTES, length));
      end = pack(text, length, bits, out, position);
      if (end == UNKNOWN && bits <= MAX_BITS) {
        end = pack(text, length, bitsFor(text, length), out, position);
      }
    }
    if (end != UNKNOWN) {
      return end;
    }
    out[position] = Byte.SIZE;
    System.arraycopy(text, 0, out, position + 1, length);
    return position + 1 + length;
  }

  /** Gives {@link #UNKNOWN} if the bytes that were seen are too many, or the text holds another. */
  private int pack(byte[] text, int length, int bits, byte[] out, int position) {
    if (bits > MAX_BITS) {
      return UNKNOWN;
    }
    out[position++] = (byte) bits;
    int code = 0;
    for (int value = 0; value < seen.length; value++) {
      codes[value] = (byte) (seen[value] ? code : UNKNOWN);
      if (seen[value]) {
        out[position + code++] = (byte) value;
      }
    }
    position += 1 << bits;
    int whole = length & -Long.BYTES;
    for (int from = 0; from < whole; from += Long.BYTES, position += bits) {
      long word = Words.get(text, from);
      long packed = 0;
      for (int i = 0; i < Long.BYTES; i++) {
        packed |= (long) codes[(int) (word >>> (Byte.SIZE * i)) & 0xFF] << (bits * i);
      }
      if (packed < 0) {
        return UNKNOWN;
      }
      Words.put(out, position, packed);
    }
    System.arraycopy(text, whole, out, position, length - whole);
    return position + length - whole;
  }

  /** Returns the position after the text. */
  int decode(byte[] in, int position, byte[] text, int length) {
    int bits = in[position++];
    if (bits == Byte.SIZE) {
      System.arraycopy(in, position, text, 0, length);
      return position + length;
    }
    System.arraycopy(in, position, codes, 0, 1 << bits);
    position += 1 << bits;
    int mask = (1 << bits) - 1;
    int whole = length & -Long.BYTES;
    for (int to = 0; to < whole; to += Long.BYTES, position += bits) {
      long packed = Words.get(in, position);
      long word = 0;
      for (int i = 0; i < Long.BYTES; i++) {
        word |= (codes[(int) (packed >>> (bits * i)) & mask] & 0xFFL) << (Byte.SIZE * i);
      }
      Words.put(text, to, word);
    }
    System.arraycopy(in, position, text, whole, length - whole);
    return position + length - whole;
  }

  /** Whether, at the text's start, one run of six bytes in five has been seen before. */
  private boolean isRepetitive(byte[] text, int length) {
    Arrays.fill(recentRuns, -1);
    int sampled = Math.min(SAMPLED_BYTES, length);
    int repeats = 0;
    for (int from = 0; from < sampled; from++) {
      long run = Words.get(text, from) & REPEAT_MASK;
      int slot = (int) (Words.mix(0, run) >>> (Long.SIZE - SLOT_BITS));
      repeats += recentRuns[slot] == run ? 1 : 0;
      recentRuns[slot] = run;
    }
    return 5 * repeats >= sampled;
  }

  /** Marks the bytes of the text's start as seen, and says how many bits tell them apart. */
  private int bitsFor(byte[] text, int length) {
    Arrays.fill(seen, false);
    for (int i = 0; i < length; i++) {
      seen[text[i] & 0xFF] = true;
    }
    int distinct = 0;
    for (boolean isSeen : seen) {
      distinct += isSeen ? 1 : 0;
    }
    return Math.max(MIN_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(distinct - 1));
  }
}
