package io.evenkeel.engine.window;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.Column;
import io.evenkeel.engine.batch.ColumnKind;
import io.evenkeel.engine.memory.SpillStack;
import io.evenkeel.engine.memory.Workspace;
import io.evenkeel.engine.sort.SortedRows;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gives sorted rows back with a column for each measure. It holds one chunk of them at a time.
 *
 * <p>The last rows of a chunk are held back until those that they depend on have been read. Where
 * that is not enough, as for a total over a long partition, the rest of the partition is read
 * twice: first to outline it.
 *
 * <p>A chunk is bounded by bytes, but has at least {@link WindowSpec#getMinChunkRows} rows. If
 * those may be too large, {@link #open} returns a {@link WideWindowRun} instead.
 */
public final class WindowRun implements BatchSource {
  /** The chunk, its spare, and the stretches of the reader and the scout. */
  private static final int BUFFER_COPIES = 4;

  /** In {@link Workspace#unreservedBytes}. Buffers cannot spill, so they must stay small. */
  private static final int MAX_BUFFER_SIZE = 64;

  private final WindowSpec spec;
  private final Workspace workspace;
  private final int minChunkRows;
  private final SortedRows.Reader reader;
  private final SortedRows.Reader scout;
  private final Stretch stretch;
  private final Outliner ofStretch;
  private final Outliner ofScout;
  private final List<Evaluator> evaluators;
  private final Batch afterAll;
  private final List<Result> bytesResults;

  /** What follows each of the next chunks, as far as the scout has been. */
  private final SpillStack afters;

  private final Batch chunk;
  private final Batch spare;
  private final Batch passedOn;
  private Batch before;

  /** The rows of the chunk that have results, and those that have been given out. */
  private int evaluated;

  private int emitted;

  /**
   * Computes a window. The workspace is closed at the end of the stream.
   *
   * @param width how many of the rows' columns are given back
   * @param before the outline of the rows that other tasks have before these
   * @param after likewise
   */
  public static BatchSource open(
      WindowSpec spec, SortedRows rows, int width, Batch before, Batch after, Workspace workspace) {
    long bufferBytes = getBufferBytes(spec, rows);
    boolean buffersFit =
        bufferBytes <= BUFFER_COPIES * workspace.unreservedBytes()
            || (bufferBytes <= MAX_BUFFER_SIZE * workspace.unreservedBytes()
                && rows.tryReserveReaderBytes(bufferBytes));
    return buffersFit
        ? new WindowRun(spec, rows, width, before, after, workspace)
        : new WideWindowRun(spec, rows, width, before, after, workspace);
  }

  /** The memory for the rows that a run must hold even where they exceed a batch in flight. */
  static long getBufferBytes(WindowSpec spec, SortedRows rows) {
    int rowCount = (int) Math.min(rows.getRowCount(), spec.getBufferedRowCount());
    return BUFFER_COPIES * rows.getValueSizes().getMaxBytes(rowCount);
  }

  WindowRun(
      WindowSpec spec, SortedRows rows, int width, Batch before, Batch after, Workspace workspace) {
    this.spec = spec;
    this.before = before;
    this.workspace = workspace;
    afterAll = after;
    minChunkRows = spec.getMinChunkRows();
    reader = rows.newReader();
    scout = rows.newReader();
    stretch = new Stretch(spec);
    ofStretch = new Outliner(spec, stretch);
    ofScout = new Outliner(spec);
    evaluators =
        spec.measures().stream().map(measure -> new Evaluator(measure, spec, stretch)).toList();
    bytesResults = evaluators.stream().map(Evaluator::result).filter(Result::holdsBytes).toList();
    afters = newStack();
    chunk = new Batch(rows.kinds());
    spare = new Batch(rows.kinds());
    passedOn = new Batch(rows.kinds().subList(0, width));
  }

  @Override
  public @Nullable Batch next() {
    if (emitted == evaluated && !evaluateNextChunk()) {
      workspace.close();
      return null;
    }
    int count = Math.min(Batch.TARGET_ROWS, evaluated - emitted);
    count = Math.max(1, chunk.countRowsWithin(emitted, count, Batch.TARGET_BYTES));
    for (Result result : bytesResults) {
      count = result.countRowsWithin(emitted, count, Batch.TARGET_BYTES / bytesResults.size());
    }
    Column[] results = new Column[evaluators.size()];
    for (int i = 0; i < results.length; i++) {
      results[i] = evaluators.get(i).result().take(emitted, count);
    }
    passedOn.clear();
    passedOn.append(chunk, emitted, count);
    emitted += count;
    return passedOn.beside(passedOn.width(), Batch.viewOf(count, results));
  }

  List<ColumnKind> getResultKinds() {
    return evaluators.stream()
        .map(evaluator -> evaluator.result().holdsBytes() ? ColumnKind.BYTES : ColumnKind.LONG)
        .toList();
  }

  private boolean evaluateNextChunk() {
    spare.clear();
    spare.append(chunk, evaluated, chunk.size() - evaluated);
    chunk.swap(spare);
    emitted = 0;
    evaluated = 0;
    fillChunk(reader, chunk);
    if (chunk.size() == 0) {
      return false;
    }
    evaluated = load();
    evaluators.forEach(evaluator -> evaluator.evaluate(evaluated));
    int end = stretch.ownStart() + evaluated;
    boolean endsPartition = end < stretch.size() && stretch.partitionStart(end) == end;
    before =
        endsPartition
            ? ofStretch.nothing()
            : ofStretch.outline(stretch.partitionStart(end - 1), end);
    return true;
  }

  /** From the same position and an empty batch, the reader and the scout take the same rows. */
  private void fillChunk(SortedRows.Reader source, Batch target) {
    source.fill(target, Math.max(minChunkRows, target.size() + 1), Long.MAX_VALUE);
    source.fill(target, Batch.TARGET_ROWS, workspace.unreservedBytes());
  }

  /** Loads the stretch, and returns for how many of the chunk's rows it holds enough. */
  private int load() {
    Batch inputs = spec.inputsOf(chunk);
    if (reader.hasMore() && afters.isEmpty()) {
      stretch.load(before, inputs, ofStretch.nothing());
      int settled = endOfSettledRows() - stretch.ownStart();
      if (settled > 0) {
        return settled;
      }
      scoutAhead();
    }
    stretch.load(before, inputs, afters.isEmpty() ? afterAll : afters.pop());
    return chunk.size();
  }

  /** Of the rows that no later row can change. */
  private int endOfSettledRows() {
    int last = stretch.size() - 1;
    if (spec.looksAheadTo(Frame.Anchor.PARTITION)) {
      return stretch.partitionStart(last);
    }
    int end = spec.looksAheadTo(Frame.Anchor.PEERS) ? stretch.peersStart(last) : stretch.size();
    return Math.max(stretch.partitionStart(last), Math.min(end, stretch.size() - spec.reach()));
  }

  /** Outlines the chunks up to the end of the partition, and joins them from there backwards. */
  private void scoutAhead() {
    SpillStack outlines = newStack();
    Batch soFar = ofStretch.outline(stretch.partitionStart(stretch.size() - 1), stretch.size());
    boolean goesOn = true;
    scout.catchUpWith(reader);
    while (goesOn && scout.hasMore()) {
      spare.clear();
      fillChunk(scout, spare);
      Batch outline = ofScout.outline(soFar, spec.inputsOf(spare));
      outlines.push(outline);
      soFar = ofScout.join(soFar, outline);
      goesOn = ofScout.sawOnePartition();
    }
    Batch after = goesOn ? afterAll : ofScout.nothing();
    while (!outlines.isEmpty()) {
      after = ofScout.join(outlines.pop(), after);
      afters.push(after);
    }
  }

  private SpillStack newStack() {
    return new SpillStack(spec.outlineKinds(), workspace.spills(), workspace.unreservedBytes());
  }
}
