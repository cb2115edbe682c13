package io.evenkeel.engine.memory;

/** The memory that one operator holds of its task's share. */
public interface MemoryReservation {
  /** Grows the reservation to {@code bytes} in all. If that is refused, nothing changes. */
  boolean tryGrowTo(long bytes);

  /**
   * Whether the host has handed this memory to another operator. The holder must then drop its data
   * as soon as it can, and call {@link #release}. Until then it cannot grow.
   */
  boolean isRevoked();

  /** Gives everything back. The reservation can be used again. */
  void release();
}
