package io.evenkeel.core.plan;

import java.io.Serializable;
import java.util.List;

/**
 * One of {@code count} disjoint sets of rows, told apart by their content.
 *
 * @param frequentKeys the prints of keys whose rows may be identical, and then must be dealt out
 */
public record Share(int index, int count, List<Long> frequentKeys) implements Serializable {
  public static final Share ALL = new Share(0, 1, List.of());
}
