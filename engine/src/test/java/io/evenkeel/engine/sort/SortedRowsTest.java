package io.evenkeel.engine.sort;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.memory.FakeHost;
import io.evenkeel.engine.memory.SpillSpace;
import io.evenkeel.engine.memory.Workspace;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SortedRowsTest {
  private static final List<ColumnKind> KINDS =
      List.of(ColumnKind.LONG, ColumnKind.BYTES, ColumnKind.LONG);
  private static final long[] EXTREMES = {Long.MIN_VALUE, Long.MAX_VALUE, -1, 0};

  private final FakeHost host = new FakeHost();

  private record Item(Long number, String text, long arrival) {}

  static IntStream seeds() {
    return IntStream.range(0, 150);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void sortsAsAStableSortOfListsDoes(int seed) {
    Random random = new Random(seed * 7919L);
    List<Item> items =
        items(random, random.nextInt(3) == 0 ? random.nextInt(9) : random.nextInt(3000));
    List<RowOrder.Key> keys =
        new ArrayList<>(
            List.of(
                new RowOrder.Key(0, random.nextBoolean(), random.nextBoolean()),
                new RowOrder.Key(1, random.nextBoolean(), random.nextBoolean())));
    Collections.shuffle(keys, random);
    try (Workspace workspace = workspace(random.nextBoolean() ? 1 << 30 : 2000)) {
      SortedRows rows =
          new SortedRows(
              source(items, 1 + random.nextInt(90)), KINDS, new RowOrder(keys), workspace);
      assertThat(arrivals(rows.batches()))
          .isEqualTo(
              items.stream()
                  .sorted(by(keys.get(0)).thenComparing(by(keys.get(1))))
                  .map(Item::arrival)
                  .toList());
    }
    assertThat(List.of(host.held, host.filesAlive, host.openStreams))
        .allMatch(left -> left.longValue() == 0);
  }

  @Test
  void movesToDiskWhileItIsRead() {
    List<Item> items = items(new Random(1), 60_000);
    SortedRows rows =
        new SortedRows(
            source(items, 4000),
            KINDS,
            new RowOrder(List.of(new RowOrder.Key(2, true, true))),
            workspace(1 << 30));
    BatchSource batches = rows.batches();
    int first = batches.next().size();
    assertThat(host.revoke()).isTrue();
    assertThat(arrivals(batches))
        .isEqualTo(LongStream.range(first, 60_000).map(i -> 59_999 - i).boxed().toList());
    assertThat(host.filesCreated).isOne();
  }

  @Test
  void sortsLongValuesThatDifferAtTheirEnds() {
    List<Item> items =
        LongStream.range(0, 9)
            .mapToObj(i -> new Item(0L, "x".repeat(300_000) + (8 - i), i))
            .toList();
    SortedRows rows =
        new SortedRows(
            source(items, 9),
            KINDS,
            new RowOrder(List.of(RowOrder.Key.rising(1))),
            workspace(1 << 30));
    assertThat(arrivals(rows.batches())).containsExactly(8L, 7L, 6L, 5L, 4L, 3L, 2L, 1L, 0L);
  }

  private Workspace workspace(long maxBytes) {
    return new Workspace(host, new SpillSpace(host::newFile), maxBytes, () -> {});
  }

  private static List<Item> items(Random random, int count) {
    int bits = 1 + random.nextInt(64);
    String prefix = "\0".repeat(random.nextInt(16));
    List<Item> items = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      long number =
          random.nextInt(20) == 0
              ? EXTREMES[random.nextInt(EXTREMES.length)]
              : random.nextLong() >> (64 - bits);
      String text =
          prefix
              + random
                  .ints(random.nextInt(5), 0, 3)
                  .mapToObj(letter -> "\0aÿ".substring(letter, letter + 1))
                  .collect(Collectors.joining());
      items.add(
          new Item(
              random.nextInt(9) == 0 ? null : number, random.nextInt(9) == 0 ? null : text, i));
    }
    return items;
  }

  private static Comparator<Item> by(RowOrder.Key key) {
    return key.column() == 0
        ? Comparator.comparing(Item::number, order(key))
        : Comparator.comparing(Item::text, order(key));
  }

  private static <T extends Comparable<T>> Comparator<T> order(RowOrder.Key key) {
    Comparator<T> values = key.descending() ? Comparator.reverseOrder() : Comparator.naturalOrder();
    return key.nullsFirst() ? Comparator.nullsFirst(values) : Comparator.nullsLast(values);
  }

  private static BatchSource source(List<Item> items, int batchRows) {
    Iterator<Item> remaining = items.iterator();
    return () -> {
      Batch batch = new Batch(KINDS);
      batch.ensureCapacity(batchRows);
      for (int row = 0; row < batchRows && remaining.hasNext(); batch.setSize(++row)) {
        Item item = remaining.next();
        if (item.number() == null) {
          batch.column(0).setNull(row);
        } else {
          ((LongColumn) batch.column(0)).set(row, item.number());
        }
        if (item.text() == null) {
          batch.column(1).setNull(row);
        } else {
          ((BytesColumn) batch.column(1))
              .set(row, item.text().getBytes(ISO_8859_1), 0, item.text().length());
        }
        ((LongColumn) batch.column(2)).set(row, item.arrival());
      }
      return batch.size() == 0 ? null : batch;
    };
  }

  private static List<Long> arrivals(BatchSource batches) {
    List<Long> arrivals = new ArrayList<>();
    for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
      for (int row = 0; row < batch.size(); row++) {
        arrivals.add(((LongColumn) batch.column(2)).get(row));
      }
    }
    return arrivals;
  }
}
