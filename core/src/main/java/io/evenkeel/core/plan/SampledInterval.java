package io.evenkeel.core.plan;

import java.util.List;

/**
 * A sampled row of a range join. Its ends are ranks among the distinct sampled values.
 *
 * @param weight the rows that it stands for
 */
public record SampledInterval(int low, int high, double weight) {
  public static final int NO_LOW = -1;
  public static final int NO_HIGH = Integer.MAX_VALUE;

  /** The rows that a sample stands for. */
  static double rows(List<SampledInterval> sample) {
    return sample.stream().mapToDouble(SampledInterval::weight).sum();
  }
}
