package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The tasks of one window.
 *
 * @param parts one for each partition range
 * @param ties how a cut orders rows that are equal in the window's keys
 */
public record WindowLayout(List<Part> parts, Ties ties, Reason reason, long copiedRows)
    implements Layout {

  /**
   * A range that is sorted in one task, or cut by its order into several.
   *
   * @param sources hold its rows between them; there is just one unless it is cut
   */
  public record Part(List<Source> sources, int pieces) implements Serializable {
    public static Part whole(Source source) {
      return new Part(List.of(source), 1);
    }

    public boolean isCut() {
      return pieces > 1;
    }
  }

  /** A piece is sorted twice, and perhaps again in a retry. Each time must give the same order. */
  public enum Ties {
    /** As the map tasks wrote them, for an input that repeats itself in order. */
    BY_ARRIVAL,
    /** By all their values. Identical rows stay in one piece. */
    BY_CONTENT,
    /** In any order and in one piece, for a window whose results that cannot change. */
    UNBROKEN
  }

  /** One task for each source. */
  public static WindowLayout uncut(List<? extends Source> sources, Reason reason) {
    return new WindowLayout(sources.stream().map(Part::whole).toList(), Ties.UNBROKEN, reason, 0);
  }

  public int tasks() {
    return parts.stream().mapToInt(Part::pieces).sum();
  }

  @Override
  public List<List<Integer>> tasksByRange() {
    List<List<Integer>> byRange = new ArrayList<>();
    int first = 0;
    for (Part part : parts) {
      byRange.add(IntStream.range(first, first + part.pieces()).boxed().toList());
      first += part.pieces();
    }
    return byRange;
  }

  @Override
  public boolean scattersKeys() {
    return skewedPartitions() > 0;
  }

  @Override
  public int skewedPartitions() {
    return (int) parts.stream().filter(Part::isCut).count();
  }

  @Override
  public int splits() {
    return parts.stream().filter(Part::isCut).mapToInt(Part::pieces).sum();
  }
}
