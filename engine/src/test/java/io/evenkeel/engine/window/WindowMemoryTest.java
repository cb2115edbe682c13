package io.evenkeel.engine.window;

import static io.evenkeel.engine.batch.SkewedRows.ID;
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
import io.evenkeel.engine.sort.RowOrder;
import io.evenkeel.engine.sort.SortedRows;
import io.evenkeel.engine.window.Frame.Edge;
import io.evenkeel.engine.window.Measure.Offset;
import io.evenkeel.engine.window.Measure.Pick;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A window's batches and buffers are bounded by bytes, whatever its offsets and row sizes. */
class WindowMemoryTest {
  /** The input's columns and the results may each fill a batch. */
  private static final long MAX_BATCH_BYTES = 2L * Batch.TARGET_BYTES + 9 * Batch.TARGET_ROWS;

  private final FakeHost host = new FakeHost();

  @ParameterizedTest
  @ValueSource(ints = {-1000, 1000})
  void shiftsByMoreRowsThanFitItsMemory(int offset) {
    host.limit = 4 << 20;
    SkewedRows rows = new SkewedRows(2500, id -> 0, id -> 8000);
    BatchSource window = openWindow(rows, new Offset(PAYLOAD, offset, false));
    assertThat(window).isInstanceOf(WideWindowRun.class);
    assertResults(rows, window, id -> id + offset >= 0 && id + offset < 2500 ? id + offset : -1);
  }

  @Test
  void comparesMoreRowsThanFitItsMemory() {
    host.limit = 4 << 20;
    // The first byte of a payload is its id.
    SkewedRows rows = new SkewedRows(250, id -> 0, id -> 60_000);
    Frame frame = new Frame(Edge.rows(-100), Edge.rows(0));
    BatchSource window = openWindow(rows, new Pick(Pick.Kind.MIN, PAYLOAD, PAYLOAD, frame));
    assertThat(window).isInstanceOf(WideWindowRun.class);
    assertResults(rows, window, id -> Math.max(0, id - 100));
  }

  @Test
  void reservesTheBuffersOfALargeOffsetOnNarrowRows() {
    SkewedRows rows = new SkewedRows(60_000, id -> 0, id -> 20);
    Workspace workspace = openWorkspace();
    SortedRows sorted = sort(rows, workspace);
    long sortBytes = host.held;
    BatchSource window = openWindow(sorted, new Offset(PAYLOAD, -5000, false), workspace);
    assertThat(host.held - sortBytes).isGreaterThan(4 << 20);
    assertResults(rows, window, id -> Math.max(-1, id - 5000));
    assertThat(host.filesCreated).isZero();
  }

  @Test
  void repeatsOneLargeValueInBoundedBatches() {
    SkewedRows rows = new SkewedRows(600, id -> 0, id -> id == 0 ? 100_000 : Long.BYTES);
    Measure first = new Pick(Pick.Kind.FIRST, PAYLOAD, PAYLOAD, Frame.WHOLE);
    assertResults(rows, openWindow(rows, first), id -> 0);
  }

  @ParameterizedTest
  @ValueSource(longs = {0, Long.MAX_VALUE})
  void emitsClusteredLargeRowsInBoundedBatches(long memoryLimit) {
    host.limit = memoryLimit;
    SkewedRows rows = new SkewedRows(50_000, id -> 0, id -> id >= 49_900 ? 60_000 : Long.BYTES);
    Measure last =
        new Pick(Pick.Kind.LAST, PAYLOAD, PAYLOAD, new Frame(Edge.PARTITION, Edge.PEERS));
    assertResults(rows, openWindow(rows, last), id -> id);
  }

  private Workspace openWorkspace() {
    return new Workspace(host, new SpillSpace(host::newFile), 1 << 30, () -> {});
  }

  private static SortedRows sort(SkewedRows rows, Workspace workspace) {
    RowOrder order = new RowOrder(List.of(RowOrder.Key.rising(KEY), RowOrder.Key.rising(ID)));
    return new SortedRows(rows.openSource(), KINDS, order, workspace);
  }

  private BatchSource openWindow(SkewedRows rows, Measure measure) {
    Workspace workspace = openWorkspace();
    return openWindow(sort(rows, workspace), measure, workspace);
  }

  private static BatchSource openWindow(SortedRows rows, Measure measure, Workspace workspace) {
    WindowSpec spec =
        new WindowSpec(
            List.of(KEY, ID, PAYLOAD), KINDS, List.of(KEY), List.of(ID), List.of(measure));
    Batch empty = new Batch(spec.outlineKinds());
    return WindowRun.open(spec, rows, KINDS.size(), empty, empty, workspace);
  }

  private void assertResults(SkewedRows rows, BatchSource window, IntUnaryOperator expectedId) {
    assertThat(rows.readPayloadIds(window, KINDS.size(), MAX_BATCH_BYTES))
        .isEqualTo(IntStream.range(0, rows.rowCount()).map(expectedId).boxed().toList());
    assertThat(host.held).isZero();
    assertThat(List.of(host.filesAlive, host.openStreams)).containsOnly(0);
  }
}
