package io.evenkeel.engine.range;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SortedSearchTest {
  @Test
  void findsWhatCountingFindsHoweverTheValuesLie() {
    Random random = new Random(1);
    for (int round = 0; round < 2000; round++) {
      int shift = random.nextInt(Long.SIZE);
      long[] pool =
          LongStream.concat(
                  LongStream.of(Long.MIN_VALUE, Long.MAX_VALUE),
                  random.longs(150).map(value -> value >> shift))
              .toArray();
      long[] values =
          random
              .ints(random.nextInt(100), 0, pool.length)
              .mapToLong(i -> pool[i])
              .sorted()
              .toArray();
      int[] positions = new int[pool.length];

      new SortedSearch(values).searchWhole(pool, positions, new int[pool.length], pool.length);

      assertThat(positions)
          .isEqualTo(
              LongStream.of(pool)
                  .mapToInt(
                      key -> (int) LongStream.of(values).filter(value -> value <= key).count())
                  .toArray());
    }
  }
}
