package io.evenkeel.cli.measure;

import java.util.List;
import java.util.function.ToDoubleFunction;

/** The middle value, or the mean of the two in the middle. */
public final class Median {
  private Median() {}

  public static <T> double of(List<T> items, ToDoubleFunction<T> figure) {
    double[] sorted = items.stream().mapToDouble(figure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
