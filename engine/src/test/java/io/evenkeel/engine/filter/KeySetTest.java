package io.evenkeel.engine.filter;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KeySetTest {
  private static KeySet of(long... keys) {
    return new KeySet(KeySet.encode(List.of(keys)));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 100, 4095, 50_000})
  void holdsEveryKeyAndFewOthers(int count) {
    SplittableRandom random = new SplittableRandom(count);
    long[] keys = random.longs(count).toArray();
    KeySet set = of(keys);
    assertThat(Arrays.stream(keys).filter(set::mayContain).count()).isEqualTo(count);
    assertThat(random.longs(100_000).filter(set::mayContain).count()).isLessThan(2000);
  }

  @Test
  void isExactForKeysThatLieCloseTogether() {
    KeySet set = of(-70, -1, 0, 63, 64, 5000);
    assertThat(set.isExact()).isTrue();
    assertThat(LongStream.range(-6000, 6000).filter(set::mayContain))
        .containsExactly(-70L, -1L, 0L, 63L, 64L, 5000L);
  }

  @Test
  void copesWithNoKeysAndWithTheLimitsOfALong() {
    assertThat(LongStream.of(Long.MIN_VALUE, 0, Long.MAX_VALUE).filter(of()::mayContain)).isEmpty();
    KeySet limits = of(Long.MIN_VALUE, Long.MAX_VALUE);
    assertThat(limits.mayContain(Long.MIN_VALUE) && limits.mayContain(Long.MAX_VALUE)).isTrue();
  }

  @Test
  void aSieveRestsOnlyWhileItDropsLittle() {
    long[] words = KeySet.encode(List.of(new long[] {1}));
    assertThat(tested(Sieve.resting(words), 1)).isLessThan(100_000);
    assertThat(tested(Sieve.resting(words), 2)).isEqualTo(1_000_000);
    assertThat(tested(Sieve.steady(words), 1)).isEqualTo(1_000_000);
  }

  private static int tested(Sieve sieve, long key) {
    int tested = 0;
    for (int row = 0; row < 1_000_000; row++) {
      if (!sieve.rests(1)) {
        sieve.drops(false, key);
        tested++;
      }
    }
    return tested;
  }
}
