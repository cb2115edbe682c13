package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.batch.LongColumn;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.engine.sort.SortedRows;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A window whose rows are too large to buffer, as for {@code lag(payload, 5000)}. A {@link
 * WindowRun} computes the measures over {@link NarrowInputs}, and long values are materialized only
 * for the batch that is emitted.
 *
 * <p>Neither edge of a frame ever moves back, so neither does the row that a measure returns. Each
 * measure therefore reads its dictionary once, sequentially, and memory does not depend on offsets.
 */
final class WideWindowRun implements BatchSource {
  /** A measure whose results are ids. */
  private record Lookup(int measure, ValueCursor cursor) {}

  private final WindowRun narrowRun;
  private final SortedRows.Reader reader;
  private final long maxBatchBytes;
  private final List<Lookup> lookups = new ArrayList<>();

  /** The narrow run's current batch, and the input columns of some of its rows. */
  private Batch results = Batch.viewOf(0);

  private final Batch inputRows;
  private int resultPosition;
  private int inputPosition;

  private final Batch outputRows;
  private final Batch outputResults;

  WideWindowRun(
      WindowSpec spec, SortedRows rows, int width, Batch before, Batch after, Workspace workspace) {
    NarrowInputs narrow = new NarrowInputs(spec, rows, before, after, workspace);
    if (!rows.tryReserveReaderBytes(narrow.getBufferBytes())) {
      rows.spillHeldRows();
      // These buffers are the least that the window can work in, so a refusal does not stop it.
      rows.tryReserveReaderBytes(narrow.getBufferBytes());
    }
    narrowRun = narrow.newRun();
    reader = rows.newReader(IntStream.range(0, width).toArray());
    maxBatchBytes = workspace.unreservedBytes();
    for (int i = 0; i < spec.measures().size(); i++) {
      int measure = i;
      narrow
          .findDictionary(spec.measures().get(i))
          .ifPresent(
              file -> lookups.add(new Lookup(measure, new ValueCursor(file, ColumnKind.BYTES))));
    }
    inputRows = new Batch(rows.kinds().subList(0, width));
    outputRows = new Batch(rows.kinds().subList(0, width));
    outputResults = new Batch(narrowRun.getResultKinds());
  }

  @Override
  public @Nullable Batch next() {
    if (resultPosition == results.size()) {
      Batch next = narrowRun.next();
      if (next == null) {
        return null;
      }
      results = next;
      resultPosition = 0;
    }
    if (inputPosition == inputRows.size()) {
      inputRows.clear();
      reader.fill(inputRows, results.size() - resultPosition, maxBatchBytes);
      inputPosition = 0;
    }
    int count = lookUpValues(inputRows.size() - inputPosition);
    outputRows.clear();
    outputRows.append(inputRows, inputPosition, count);
    outputResults.clear();
    outputResults.append(results, resultPosition, count);
    inputPosition += count;
    resultPosition += count;

    Column[] columns =
        IntStream.range(0, results.width()).mapToObj(outputResults::column).toArray(Column[]::new);
    for (Lookup lookup : lookups) {
      columns[lookup.measure()] = lookup.cursor().getValues().column(0);
    }
    return outputRows.beside(outputRows.width(), Batch.viewOf(count, columns));
  }

  /** Fills the cursors for as many of the next results as fit a batch, and returns that count. */
  private int lookUpValues(int maxRows) {
    lookups.forEach(lookup -> lookup.cursor().getValues().clear());
    long bytes = 0;
    for (int count = 0; count < maxRows; count++) {
      for (Lookup lookup : lookups) {
        bytes += lookup.cursor().getValueBytes(getIds(lookup), resultPosition + count);
      }
      if (bytes > maxBatchBytes && count > 0) {
        return count;
      }
      for (Lookup lookup : lookups) {
        lookup.cursor().appendValue(getIds(lookup), resultPosition + count);
      }
    }
    return maxRows;
  }

  private LongColumn getIds(Lookup lookup) {
    return (LongColumn) results.column(lookup.measure());
  }
}
