package io.evenkeel.doctor.run;

import java.util.Arrays;
import java.util.function.IntToLongFunction;

/** A figure for each task of a stage. */
public final class Series {
  private final long[] values;

  private Series(long[] values) {
    this.values = values;
  }

  public static Series of(int tasks, IntToLongFunction value) {
    long[] values = new long[tasks];
    Arrays.setAll(values, value);
    return new Series(values);
  }

  public int size() {
    return values.length;
  }

  public long get(int task) {
    return values[task];
  }

  public long sum() {
    return Arrays.stream(values).sum();
  }

  public long max() {
    return Arrays.stream(values).max().orElse(0);
  }

  /** The task with the largest figure. There must be a task. */
  public int largest() {
    int largest = 0;
    for (int task = 1; task < values.length; task++) {
      largest = values[task] > values[largest] ? task : largest;
    }
    return largest;
  }

  /** As Spark takes it: of an even count, the mean of the middle two. */
  public long median() {
    long[] sorted = sorted();
    int count = sorted.length;
    return count == 0 ? 0 : (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  }

  /** The median without the largest figure, which among two or three tasks would set it. */
  public long typical() {
    return values.length < 2 ? 0 : sorted()[(values.length - 1) / 2];
  }

  public Series plus(Series other) {
    return of(size(), task -> values[task] + other.values[task]);
  }

  private long[] sorted() {
    long[] sorted = values.clone();
    Arrays.sort(sorted);
    return sorted;
  }
}
