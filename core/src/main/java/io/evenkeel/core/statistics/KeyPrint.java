package io.evenkeel.core.statistics;

/**
 * Names a key in statistics: its partition and 40 bits of its hash, in one {@code long}. A print of
 * a guessable key can be reversed, so prints are never logged.
 */
public final class KeyPrint {
  private static final int HASH_BITS = 40;

  private KeyPrint() {}

  public static long of(int partition, long keyHash) {
    return (long) partition << HASH_BITS | keyHash >>> (Long.SIZE - HASH_BITS);
  }

  /** Whether a key of that hash has this print, if it lies in the print's partition. */
  public static boolean matches(long print, long keyHash) {
    return of(partition(print), keyHash) == print;
  }

  public static int partition(long print) {
    return (int) (print >>> HASH_BITS);
  }
}
