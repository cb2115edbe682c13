package io.evenkeel.engine.batch;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Unaligned little-endian 64-bit words in byte arrays. */
public final class Words {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private Words() {}

  static long get(byte[] bytes, int position) {
    return (long) WORD.get(bytes, position);
  }

  public static void put(byte[] bytes, int position, long word) {
    WORD.set(bytes, position, word);
  }

  /** A mask of the lowest 0 to 8 bytes. */
  static long lowBytes(int count) {
    // Two shifts, because Java takes a shift by 64 as a shift by 0.
    return ~(-1L << (4 * count) << (4 * count));
  }

  /** Folds a word into a hash, so that every input bit reaches both halves of the result. */
  public static long mix(long hash, long word) {
    long x = (hash ^ word) * 0x9E3779B97F4A7C15L;
    x = (x ^ (x >>> 32)) * 0xD6E8FEB86659FD93L;
    return x ^ (x >>> 32);
  }
}
