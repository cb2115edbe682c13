package io.evenkeel.spark.interop;

/** How Spark is to detect that a recomputed map task of a shuffle gave other rows. */
public enum RetryCheck {
  /** By row checksums, where Spark's settings enable those. Spark's own exchange does the same. */
  CHECKSUM,

  /**
   * Not at all. For output that may differ in a way that no reader can observe, where a checksum
   * would abort a deterministic query. The checks of the upstream shuffles still apply.
   */
  NONE,

  /**
   * As {@link #CHECKSUM}. If Spark does not act on checksums, it is told that every recomputation
   * differs, and so reruns all readers or fails the job.
   */
  INDETERMINATE
}
