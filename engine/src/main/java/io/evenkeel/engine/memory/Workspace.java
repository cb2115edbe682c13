package io.evenkeel.engine.memory;

import io.evenkeel.engine.batch.Batch;
import java.util.Set;

/** The memory and the disk that one operator of a task works in. */
public final class Workspace implements AutoCloseable {
  private final MemoryReservation memory;
  private final SpillSpace spills;
  private final long maxBytes;
  private final Runnable killCheck;
  private long peakBytes;

  /**
   * @param maxBytes no more is held even if there is memory for it
   * @param killCheck throws if the task has been killed
   */
  public Workspace(MemoryReservation memory, SpillSpace spills, long maxBytes, Runnable killCheck) {
    this.memory = memory;
    this.spills = spills;
    this.maxBytes = maxBytes;
    this.killCheck = killCheck;
  }

  /** So little needs no reservation, and the operator always advances. */
  public long unreservedBytes() {
    return Math.min(maxBytes, Batch.TARGET_BYTES);
  }

  /** The size of a spill file's batches. It is small, since many files may be read at once. */
  public long getSpillBatchBytes() {
    return unreservedBytes() / 4;
  }

  /** Whether the operator may grow to that many bytes in all. */
  public boolean tryHold(long bytes) {
    boolean granted = bytes <= unreservedBytes() || (bytes <= maxBytes && memory.tryGrowTo(bytes));
    peakBytes = Math.max(peakBytes, granted ? bytes : 0);
    return granted;
  }

  /** See {@link MemoryReservation#isRevoked}. */
  public boolean isRevoked() {
    return memory.isRevoked();
  }

  public void release() {
    memory.release();
  }

  public long peakBytes() {
    return peakBytes;
  }

  public SpillSpace spills() {
    return spills;
  }

  public void stopIfKilled() {
    killCheck.run();
  }

  @Override
  public void close() {
    release();
    spills.deleteAllBut(Set.of());
  }
}
