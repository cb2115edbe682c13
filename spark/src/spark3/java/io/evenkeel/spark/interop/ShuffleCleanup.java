package io.evenkeel.spark.interop;

import org.apache.spark.ShuffleDependency;

/** Spark 3 removes shuffle files only once their dependency has been garbage-collected. */
public final class ShuffleCleanup {
  private ShuffleCleanup() {}

  public static void registerShuffle(ShuffleDependency<?, ?, ?> dependency) {}
}
