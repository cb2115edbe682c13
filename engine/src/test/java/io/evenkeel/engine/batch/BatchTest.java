package io.evenkeel.engine.batch;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.plan.Share;
import io.evenkeel.core.statistics.KeyPrint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BatchTest {
  private static final List<ColumnKind> KINDS = List.of(ColumnKind.LONG, ColumnKind.BYTES);

  @Test
  void encodingKeepsEveryValueAtEveryWidth() {
    Random random = new Random(1);
    BatchCodec codec = new BatchCodec();
    Batch decoded = new Batch(KINDS);
    for (int bits = 0; bits <= Long.SIZE; bits++) {
      for (int rows : new int[] {1, 7, 8, 9, 300}) {
        Batch batch = random(random, rows, bits);
        byte[] encoded = new BatchCodec().encode(batch);
        codec.decode(encoded, decoded);
        assertThat(text(decoded)).isEqualTo(text(batch));
        assertThat(BatchCodec.rowCount(encoded)).isEqualTo(rows);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"2, 8", "16, 4", "17, 5", "64, 6", "65, 8"})
  void textOfASmallAlphabetIsPackedUnlessItRepeats(int symbols, int bitsPerByte) {
    Random random = new Random(symbols);
    Batch batch = random(random, 1000, 0);
    batch.clear();
    for (int row = 0; row < 1000; row++) {
      byte[] value = new byte[13];
      for (int i = 0; i < value.length; i++) {
        value[i] = (byte) (100 + 2 * random.nextInt(symbols));
      }
      ((BytesColumn) batch.column(1)).set(row, value, 0, value.length);
      ((LongColumn) batch.column(0)).set(row, 0);
    }
    batch.setSize(1000);
    byte[] encoded = new BatchCodec().encode(batch);
    assertThat(encoded.length - 13_000 * bitsPerByte / Byte.SIZE).isBetween(0, 120);
    Batch decoded = new Batch(KINDS);
    new BatchCodec().decode(encoded, decoded);
    assertThat(text(decoded)).isEqualTo(text(batch));
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 20, 64})
  void aByteThatTheStartOfATextLacksIsKeptWhereverItStands(int symbols) {
    Random random = new Random(symbols);
    BatchCodec codec = new BatchCodec();
    Batch batch = new Batch(List.of(ColumnKind.BYTES));
    batch.ensureCapacity(1);
    batch.setSize(1);
    for (int length = 2000; length < 2008; length++) {
      for (int place = length - 20; place < length; place++) {
        byte[] value = new byte[length];
        for (int i = 0; i < length; i++) {
          value[i] = (byte) (i == place ? 0xFF : random.nextInt(symbols));
        }
        ((BytesColumn) batch.column(0)).set(0, value, 0, length);
        BytesColumn decoded =
            (BytesColumn) codec.decode(codec.encode(batch), List.of(ColumnKind.BYTES)).column(0);
        assertThat(Arrays.copyOf(decoded.data(), decoded.length(0))).isEqualTo(value);
      }
    }
  }

  @Test
  void aConstantColumnTakesNoBytesForEachRow() {
    Batch batch = new Batch(List.of(ColumnKind.LONG));
    batch.ensureCapacity(4000);
    IntStream.range(0, 4000)
        .forEach(row -> ((LongColumn) batch.column(0)).set(row, Long.MIN_VALUE));
    batch.setSize(4000);
    assertThat(new BatchCodec().encode(batch)).hasSizeLessThan(32);
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "2, 0", "200, 0", "200, 0.9", "200, 1", "1000, 0", "10000, 0", "10000, 0.9"})
  void partitioningKeepsEachPartitionsRowsInOrder(int partitions, double hotShare) {
    Random random = new Random(partitions);
    PartitionBuffer buffer = new PartitionBuffer(KINDS, partitions);
    for (int round = 0; round < 2; round++) {
      List<List<String>> expected = emptyLists(partitions);
      for (int i = 0; i < 3; i++) {
        Batch batch = random(random, 3000, 40);
        int[] targets =
            random
                .ints(3000, 0, partitions)
                .map(any -> random.nextDouble() < hotShare ? partitions / 2 : any)
                .toArray();
        List<String> rows = text(batch);
        IntStream.range(0, 3000).forEach(row -> expected.get(targets[row]).add(rows.get(row)));
        buffer.add(batch, targets);
      }
      List<List<String>> actual = emptyLists(partitions);
      for (Batch batch = buffer.drain(); batch != null; batch = buffer.drain()) {
        assertThat(batch.size()).isBetween(1, Batch.TARGET_ROWS);
        actual.get(buffer.partition()).addAll(text(batch));
      }
      assertThat(actual).isEqualTo(expected);
    }
  }

  @Test
  void sharesHoldEachRowOnceWhateverOrderEachTaskSees() {
    Random random = new Random(2);
    KeyedSchema schema = new KeyedSchema(KINDS, List.of(0, 1));
    Batch all = random(random, 1000, 12);
    all.appendSelected(random(random, 1, 12), new int[1000], 0, 1000);
    List<Long> frequent = List.of(KeyPrint.of(3, schema.keyPrintHasher().hash(all)[1000]));
    List<String> taken = new ArrayList<>();
    for (int share = 0; share < 5; share++) {
      List<Integer> order = new ArrayList<>(IntStream.range(0, all.size()).boxed().toList());
      Collections.shuffle(order, random);
      Batch shuffled = new Batch(KINDS);
      shuffled.appendSelected(
          all, order.stream().mapToInt(Integer::intValue).toArray(), 0, all.size());
      Batch mine =
          new ContentShare(
                  BatchSource.EMPTY.prepend(shuffled), schema, new Share(share, 5, frequent))
              .next();
      assertThat(mine.size()).isBetween(350, 450);
      taken.addAll(text(mine));
    }
    assertThat(taken).containsExactlyInAnyOrderElementsOf(text(all));
  }

  private static List<List<String>> emptyLists(int count) {
    return IntStream.range(0, count).<List<String>>mapToObj(i -> new ArrayList<>()).toList();
  }

  private static Batch random(Random random, int rows, int bits) {
    Batch batch = new Batch(KINDS);
    batch.ensureCapacity(rows);
    boolean withNulls = random.nextBoolean();
    long base = random.nextLong();
    for (int row = 0; row < rows; row++) {
      byte[] bytes = new byte[random.nextInt(bits + 1) * random.nextInt(1, 8)];
      random.nextBytes(bytes);
      ((LongColumn) batch.column(0))
          .set(row, base + (bits == 0 ? 0 : random.nextLong() >>> (Long.SIZE - bits)));
      ((BytesColumn) batch.column(1)).set(row, bytes, 0, bytes.length);
      if (withNulls && random.nextInt(5) == 0) {
        batch.column(random.nextInt(2)).setNull(row);
      }
    }
    batch.setSize(rows);
    return batch;
  }

  private static List<String> text(Batch batch) {
    LongColumn numbers = (LongColumn) batch.column(0);
    BytesColumn bytes = (BytesColumn) batch.column(1);
    return IntStream.range(0, batch.size())
        .mapToObj(row ->
            (numbers.isNull(row) ? "null" : numbers.get(row))
                + " "
                + (bytes.isNull(row)
                    ? "null"
                    : HexFormat.of()
                        .formatHex(bytes.data(), bytes.offset(row), bytes.offset(row + 1))))
        .toList();
  }
}
