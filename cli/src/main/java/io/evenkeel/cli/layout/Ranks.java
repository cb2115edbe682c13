package io.evenkeel.cli.layout;

import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Spreads a column's values evenly over an axis, by their places in a sample. NULL is lowest. */
final class Ranks implements Serializable {
  private static final long serialVersionUID = 1;

  private final TreeMap<Object, Integer> rankByValue = new TreeMap<>();

  /**
   * @param sample values of one {@link Comparable} class, and nulls
   * @param bits of a rank
   */
  Ranks(List<? extends @Nullable Object> sample, int bits) {
    Map<Object, Integer> counts = new TreeMap<>();
    sample.stream().filter(Objects::nonNull).forEach(value -> counts.merge(value, 1, Integer::sum));
    long below = sample.stream().filter(Objects::isNull).count();
    for (Map.Entry<Object, Integer> value : counts.entrySet()) {
      // A frequent value stands in the middle of the stretch that its rows would fill.
      long middle = below + value.getValue() / 2;
      rankByValue.put(value.getKey(), (int) ((middle << bits) / sample.size()));
      below += value.getValue();
    }
  }

  int of(@Nullable Object value) {
    Map.Entry<Object, Integer> nearest = value == null ? null : rankByValue.floorEntry(value);
    return nearest == null ? 0 : nearest.getValue();
  }
}
