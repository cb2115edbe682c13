package io.evenkeel.doctor.log;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Searches in a byte array. */
final class Bytes {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOW_BITS = 0x0101010101010101L;
  private static final long HIGH_BITS = 0x8080808080808080L;

  private Bytes() {}

  /** The first index of an ASCII character in {@code [from, end)}, or else {@code end}. */
  static int indexOf(char wanted, byte[] bytes, int from, int end) {
    int at = from;
    // Eight bytes at a time: a byte that matches becomes zero, and only a zero borrows its top bit.
    for (long pattern = wanted * LOW_BITS; at <= end - Long.BYTES; at += Long.BYTES) {
      long difference = (long) WORDS.get(bytes, at) ^ pattern;
      long zeros = (difference - LOW_BITS) & ~difference & HIGH_BITS;
      if (zeros != 0) {
        return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
      }
    }
    while (at < end && bytes[at] != wanted) {
      at++;
    }
    return Math.min(at, end);
  }

  static boolean startsWith(byte[] prefix, byte[] bytes, int from, int end) {
    if (end - from < prefix.length) {
      return false;
    }
    for (int i = 0; i < prefix.length; i++) {
      if (bytes[from + i] != prefix[i]) {
        return false;
      }
    }
    return true;
  }
}
