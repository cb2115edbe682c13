package io.evenkeel.engine.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.engine.memory.MemoryReservation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BinaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CombinerTest {
  private static final long MAX_SUM = 5000;
  private static final List<ColumnKind> KINDS =
      List.of(ColumnKind.LONG, ColumnKind.LONG, ColumnKind.LONG, ColumnKind.BYTES);
  private static final List<Merge> MERGES =
      List.of(Merge.EQUAL, Merge.sumUpTo(MAX_SUM), Merge.MIN, Merge.MAX);

  /** One row, or what a group's rows come to. Any part may be NULL. */
  private record Values(Long sum, Long min, String max) {
    Values and(Values other) {
      return new Values(
          either(sum, other.sum, Long::sum),
          either(min, other.min, Math::min),
          either(max, other.max, BinaryOperator.maxBy(String::compareTo)));
    }

    private static <T> T either(T some, T other, BinaryOperator<T> both) {
      return some == null ? other : other == null ? some : both.apply(some, other);
    }
  }

  private long rowsIn;
  private long rowsOut;

  @ParameterizedTest
  @CsvSource({
    "1, 1, true",
    "7, 4096, true",
    "500, 100, true",
    "40000, 4096, true",
    "40000, 4096, false"
  })
  void givesTheSameAggregatesInFewerRows(int keys, int batchRows, boolean grantsMemory) {
    combine(keys, batchRows, grantsMemory);
    assertThat(rowsOut).isLessThan(grantsMemory ? rowsIn / 2 : rowsIn);
  }

  @Test
  void passesNearlyUniqueKeysThrough() {
    combine(1_000_000, 4096, true);
    // Holding them all would merge about 12,000.
    assertThat(rowsIn - rowsOut).isBetween(1L, 1500L);
  }

  @Test
  void noSumWrapsAround() {
    Merge longs = Merge.sumUpTo(Long.MAX_VALUE);
    assertThat(longs.canAdd(Long.MAX_VALUE, 1) || longs.canAdd(-Long.MAX_VALUE, -2)).isFalse();
    assertThat(longs.canAdd(Long.MAX_VALUE, Long.MIN_VALUE)).isTrue();
  }

  private void combine(int keys, int batchRows, boolean grantsMemory) {
    SplittableRandom random = new SplittableRandom(keys);
    Map<Long, Values> expected = new HashMap<>();
    BatchSource input =
        () -> {
          if (rowsIn >= 160_000) {
            return null;
          }
          Batch batch = randomBatch(random, keys, batchRows);
          rowsIn += batch.size();
          gather(batch, expected);
          return batch;
        };
    long[] removed = {0};
    Combiner combiner =
        new Combiner(
            input, KINDS, MERGES, new Reservation(grantsMemory), rows -> removed[0] += rows);
    Map<Long, Values> actual = new HashMap<>();
    for (Batch batch = combiner.next(); batch != null; batch = combiner.next()) {
      rowsOut += batch.size();
      gather(batch, actual);
    }
    assertThat(actual).isEqualTo(expected);
    assertThat(removed[0]).isEqualTo(rowsIn - rowsOut);
  }

  private static Batch randomBatch(SplittableRandom random, int keys, int rows) {
    Batch batch = new Batch(KINDS);
    batch.ensureCapacity(rows);
    for (int row = 0; row < rows; row++) {
      for (int column = 0; column < KINDS.size(); column++) {
        if (random.nextInt(column == 0 ? 1000 : 3) == 0) {
          batch.column(column).setNull(row);
        } else if (batch.column(column) instanceof BytesColumn bytes) {
          byte[] text = Integer.toString(random.nextInt(1 << 20)).getBytes(UTF_8);
          bytes.set(row, text, 0, text.length);
        } else {
          ((LongColumn) batch.column(column))
              .set(row, column == 0 ? random.nextInt(keys) : random.nextInt(-40, 60));
        }
      }
    }
    batch.setSize(rows);
    return batch;
  }

  private static void gather(Batch batch, Map<Long, Values> groups) {
    BytesColumn texts = (BytesColumn) batch.column(3);
    for (int row = 0; row < batch.size(); row++) {
      String text =
          texts.isNull(row)
              ? null
              : new String(texts.data(), texts.offset(row), texts.length(row), UTF_8);
      Long sum = number(batch, 1, row);
      assertThat(sum == null || Math.abs(sum) <= MAX_SUM).isTrue();
      groups.merge(
          number(batch, 0, row), new Values(sum, number(batch, 2, row), text), Values::and);
    }
  }

  private static Long number(Batch batch, int column, int row) {
    return batch.column(column).isNull(row) ? null : ((LongColumn) batch.column(column)).get(row);
  }

  private record Reservation(boolean grants) implements MemoryReservation {
    @Override
    public boolean tryGrowTo(long bytes) {
      return grants;
    }

    @Override
    public boolean isRevoked() {
      return false;
    }

    @Override
    public void release() {}
  }
}
