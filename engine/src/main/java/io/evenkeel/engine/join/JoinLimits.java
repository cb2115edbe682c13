package io.evenkeel.engine.join;

/**
 * The fixed sizes of a hash join. Tests shrink them to reach rare paths with few rows.
 *
 * @param outputRows the most rows in one {@link Matches}
 * @param unreservedBytes a table this small needs no reservation, so the join always advances
 * @param maxTableBytes a larger table spills even if there is memory for it
 * @param hashMask the bits of each key's hash that the table uses
 */
public record JoinLimits(int outputRows, long unreservedBytes, long maxTableBytes, long hashMask) {
  /** The table limit keeps every array well under Java's maximum length. */
  public static final JoinLimits DEFAULT = new JoinLimits(1024, 1 << 20, 1 << 30, -1L);

  public JoinLimits withMaxTableBytes(long bytes) {
    return new JoinLimits(
        outputRows, Math.min(unreservedBytes, bytes), Math.min(maxTableBytes, bytes), hashMask);
  }
}
