package io.evenkeel.spark.memory;

import io.evenkeel.engine.memory.MemoryReservation;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.MemoryMode;
import org.apache.spark.util.TaskCompletionListener;

/**
 * Heap memory from Spark's task memory manager.
 *
 * <p>Spark asks for a spill in the middle of another operator's allocation, where the rows that we
 * last emitted are still in use. So the memory is handed over at once, and the holder drops its
 * data at its next step. To bound that overlap, a reservation never takes more than half of what
 * the task could get.
 *
 * <p>The memory manager's lock guards the state, as it is already held when Spark calls in.
 */
public final class TaskReservation extends MemoryConsumer implements MemoryReservation {
  private volatile boolean revoked;

  /** Lowered by each revocation, so that two operators cannot pass memory to and fro for ever. */
  private long limit = Long.MAX_VALUE;

  private TaskReservation(TaskContext task) {
    super(task.taskMemoryManager(), MemoryMode.ON_HEAP);
  }

  /** A reservation that is released when the task ends, if not before. */
  public static TaskReservation of(TaskContext task) {
    TaskReservation reservation = new TaskReservation(task);
    task.addTaskCompletionListener((TaskCompletionListener) ended -> reservation.release());
    return reservation;
  }

  @Override
  public boolean tryGrowTo(long bytes) {
    synchronized (taskMemoryManager) {
      long held = getUsed();
      if (revoked || bytes > limit) {
        return false;
      }
      if (bytes <= held) {
        return true;
      }
      long asked = 2 * bytes - held;
      boolean granted = acquireMemory(asked) == asked;
      freeMemory(getUsed() - (granted ? bytes : held));
      return granted;
    }
  }

  @Override
  public boolean isRevoked() {
    return revoked;
  }

  @Override
  public void release() {
    synchronized (taskMemoryManager) {
      if (getUsed() > 0) {
        freeMemory(getUsed());
      }
      revoked = false;
    }
  }

  @Override
  public long spill(long size, MemoryConsumer trigger) {
    synchronized (taskMemoryManager) {
      long held = getUsed();
      // Our own operators can work in any amount of memory, so they need none from each other.
      if (trigger instanceof TaskReservation || held == 0) {
        return 0;
      }
      freeMemory(held);
      limit = held / 2;
      revoked = true;
      return held;
    }
  }
}
