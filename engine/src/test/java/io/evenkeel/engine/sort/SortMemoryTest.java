package io.evenkeel.engine.sort;

import static io.evenkeel.engine.batch.SkewedRows.KEY;
import static io.evenkeel.engine.batch.SkewedRows.KINDS;
import static io.evenkeel.engine.batch.SkewedRows.PAYLOAD;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.SkewedRows;
import io.evenkeel.engine.memory.FakeHost;
import io.evenkeel.engine.memory.SpillSpace;
import io.evenkeel.engine.memory.Workspace;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The sort's batches and buffers are bounded by bytes, whatever the sizes of its rows. */
class SortMemoryTest {
  private static final RowOrder BY_KEY = new RowOrder(List.of(RowOrder.Key.rising(KEY)));

  private final FakeHost host = new FakeHost();
  private final Workspace workspace =
      new Workspace(host, new SpillSpace(host::newFile), 1 << 30, () -> {});

  @ParameterizedTest
  @ValueSource(longs = {0, 6 << 20, Long.MAX_VALUE})
  void emitsClusteredLargeRowsInBoundedBatches(long memoryLimit) {
    host.limit = memoryLimit;
    SkewedRows rows = SkewedRows.createClustered(60_000);
    assertSortsAndFrees(rows, sort(rows));
    assertThat(host.filesCreated > 0).isEqualTo(memoryLimit < Long.MAX_VALUE);
  }

  @Test
  void mergesOnlyTwoRunsOfRowsThatExceedItsMemory() {
    host.limit = 0;
    SkewedRows rows = new SkewedRows(9, id -> id % 3, id -> 2 << 20);
    BatchSource sorted = sort(rows);
    assertThat(host.filesAlive).isEqualTo(2);
    assertSortsAndFrees(rows, sorted);
  }

  @Test
  void movesAMergeToDiskWhenItsMemoryIsRevoked() {
    host.limit = 4 << 20;
    SkewedRows rows = new SkewedRows(8000, id -> id % 7, id -> 1000);
    BatchSource sorted = sort(rows);
    Batch first = sorted.next();
    assertThat(host.revoke()).isTrue();
    assertSortsAndFrees(rows, sorted.prepend(first));
    assertThat(host.isRevoked()).isFalse();
  }

  @Test
  void truncatesTheLongValuesOfASample() {
    SkewedRows rows = new SkewedRows(100, id -> 0, id -> 50_000);
    RowOrder byPayload = new RowOrder(List.of(RowOrder.Key.rising(PAYLOAD)));
    byte[] sample = Cuts.sample(rows.openSource(), KINDS, byPayload, 1, 1);
    assertThat(sample.length).isLessThan(101 * Batch.MAX_SAMPLED_VALUE_BYTES);

    Batch first = rows.openSource().next();
    int[] splits = new int[first.size()];
    new Cuts(List.of(sample), KINDS, byPayload, 100).newRouter(0).route(first, splits);
    assertThat(splits).containsExactly(0, 1);
  }

  private BatchSource sort(SkewedRows rows) {
    return new SortedRows(rows.openSource(), KINDS, BY_KEY, workspace).batches();
  }

  private void assertSortsAndFrees(SkewedRows rows, BatchSource sorted) {
    assertThat(rows.readPayloadIds(sorted, PAYLOAD, Batch.TARGET_BYTES))
        .isEqualTo(
            IntStream.range(0, rows.rowCount())
                .boxed()
                .sorted(Comparator.comparingInt(rows.keyOfId()::applyAsInt))
                .toList());
    assertThat(host.held).isZero();
    assertThat(List.of(host.filesAlive, host.openStreams)).containsOnly(0);
  }
}
