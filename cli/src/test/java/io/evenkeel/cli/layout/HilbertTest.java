package io.evenkeel.cli.layout;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HilbertTest {
  @ParameterizedTest
  @CsvSource({"2, 1", "2, 6", "3, 4", "4, 3"})
  void theCurveVisitsEveryCellOnceAndOnlyStepsToNeighbours(int axes, int bits) {
    int[][] path = new int[1 << (axes * bits)][];
    for (int number = 0; number < path.length; number++) {
      int[] cell = new int[axes];
      for (int axis = 0; axis < axes; axis++) {
        cell[axis] = (number >> (axis * bits)) & ((1 << bits) - 1);
      }
      path[Math.toIntExact(HilbertCurve.position(cell.clone(), bits))] = cell;
    }

    assertThat(List.of(path)).doesNotContainNull();
    for (int step = 1; step < path.length; step++) {
      int[] from = path[step - 1];
      int[] to = path[step];
      assertThat(IntStream.range(0, axes).map(axis -> Math.abs(from[axis] - to[axis])).sum())
          .isEqualTo(1);
    }
  }

  @Test
  void ranksFollowTheRowsAndNotTheValues() {
    List<Long> sample = new ArrayList<>(Collections.nCopies(4, null));
    sample.addAll(Collections.nCopies(8, -1L));
    sample.addAll(List.of(Long.MAX_VALUE, 5L, 6L, 1000L));
    Ranks ranks = new Ranks(sample, 4);

    assertThat(ranks.of(null)).isZero();
    assertThat(List.of(Long.MIN_VALUE, -1L, 5L, 6L, 7L, 1000L, Long.MAX_VALUE))
        .map(ranks::of)
        .containsExactly(0, 8, 12, 13, 13, 14, 15);
  }
}
