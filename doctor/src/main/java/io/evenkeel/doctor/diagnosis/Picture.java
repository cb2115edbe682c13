package io.evenkeel.doctor.diagnosis;

import io.evenkeel.doctor.history.Task;
import java.util.List;

/**
 * What the charts of one operator show, cut down to what fits on a page.
 *
 * @param tasks how many the stage had
 * @param spans the longest tasks, with times from the stage's start
 */
public record Picture(int tasks, List<Sizes> sizes, List<Span> spans) {
  public enum Unit {
    BYTES,
    ROWS
  }

  /**
   * @param bars in task order; where there are too many tasks, the largest of each run of them
   */
  public record Sizes(String title, Unit unit, List<Bar> bars, List<Limit> limits) {}

  public record Bar(int partition, long value, boolean isHot) {}

  /** A line across the bars. */
  public record Limit(String label, long value) {}

  public record Span(
      int partition, long startMillis, long millis, boolean isHot, Task.State state) {}
}
