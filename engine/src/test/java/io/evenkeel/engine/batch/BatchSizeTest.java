package io.evenkeel.engine.batch;

import static io.evenkeel.engine.batch.SkewedRows.KEY;
import static io.evenkeel.engine.batch.SkewedRows.KINDS;
import static io.evenkeel.engine.batch.SkewedRows.PAYLOAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.engine.memory.FakeHost;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Batches are bounded by their exact bytes, also where the large rows are adjacent. */
class BatchSizeTest {
  @Test
  void countsExactlyTheRowsThatFit() {
    Random random = new Random(1);
    int[] lengths = random.ints(700, 0, 14).map(bits -> Long.BYTES + (1 << bits)).toArray();
    Batch batch = readAll(new SkewedRows(lengths.length, id -> 0, id -> lengths[id]));
    int[] selection = random.ints(lengths.length, 0, lengths.length).toArray();
    Batch selected = new Batch(KINDS);
    selected.appendSelected(batch, selection, 0, selection.length);
    for (int round = 0; round < 500; round++) {
      int from = random.nextInt(lengths.length);
      int maxRows = random.nextInt(lengths.length - from + 1);
      long maxBytes = random.nextInt(1 << random.nextInt(21));
      long expected =
          IntStream.rangeClosed(1, maxRows)
              .filter(count -> selected.getRangeBytes(from, from + count) <= maxBytes)
              .count();
      assertThat(selected.countRowsWithin(from, maxRows, maxBytes)).isEqualTo(expected);
      assertThat(batch.countSelectedWithin(selection, from, maxRows, maxBytes)).isEqualTo(expected);
    }
  }

  @Test
  void boundsTheBytesOfTheLargestRowsWithinAFactorOfTwo() {
    SkewedRows rows = SkewedRows.createClustered(10_000);
    Batch batch = readAll(rows);
    ValueSizes sizes = new ValueSizes(KINDS);
    ValueSizes merged = new ValueSizes(KINDS);
    sizes.add(batch);
    merged.mergeEncoded(sizes.encode());
    for (int rowCount : new int[] {1, 20, 21, 10_000}) {
      long largestBytes =
          IntStream.range(0, batch.size())
              .mapToObj(row -> batch.getRangeBytes(row, row + 1))
              .sorted(Comparator.reverseOrder())
              .limit(rowCount)
              .reduce(0L, Long::sum);
      assertThat(merged.getMaxBytes(rowCount)).isBetween(largestBytes, 2 * largestBytes);
    }
  }

  @Test
  void drainsAPartitionOfLargeRowsInBoundedBatches() {
    SkewedRows rows = SkewedRows.createClustered(50_000);
    PartitionBuffer buffer = new PartitionBuffer(KINDS, 2);
    BatchSource input = rows.openSource();
    for (Batch batch = input.next(); batch != null; batch = input.next()) {
      LongColumn keys = (LongColumn) batch.column(KEY);
      buffer.add(batch, IntStream.range(0, batch.size()).map(row -> (int) keys.get(row)).toArray());
    }
    assertThat(rows.readPayloadIds(buffer::drain, PAYLOAD, Batch.TARGET_BYTES))
        .isEqualTo(
            IntStream.range(0, 50_000)
                .boxed()
                .sorted(Comparator.comparingInt(rows.keyOfId()::applyAsInt))
                .toList());
  }

  @Test
  void combinesLargeMaximaIntoBoundedBatches() {
    // The first 40 of 4,000 groups get a large maximum from their second row.
    SkewedRows rows =
        new SkewedRows(8000, id -> id % 4000, id -> id >= 4000 && id < 4040 ? 100_000 : Long.BYTES);
    Combiner combiner =
        new Combiner(
            rows.openSource(),
            KINDS,
            List.of(Merge.EQUAL, Merge.MAX, Merge.MAX),
            new FakeHost(),
            removed -> {});
    assertThat(rows.readPayloadIds(combiner, PAYLOAD, Batch.TARGET_BYTES))
        .hasSize(4000)
        .containsAll(IntStream.range(4000, 4040).boxed().toList());
  }

  @Test
  void repeatsOneLargeRowInBoundedBatches() {
    SkewedRows rows = SkewedRows.createClustered(10);
    BatchSource repeated = new SelectedRows(readAll(rows), new int[100], 100, new Batch(KINDS));
    assertThat(rows.readPayloadIds(repeated, PAYLOAD, Batch.TARGET_BYTES))
        .hasSize(100)
        .containsOnly(0);
  }

  private static Batch readAll(SkewedRows rows) {
    Batch all = new Batch(KINDS);
    BatchSource input = rows.openSource();
    for (Batch batch = input.next(); batch != null; batch = input.next()) {
      all.append(batch);
    }
    return all;
  }
}
