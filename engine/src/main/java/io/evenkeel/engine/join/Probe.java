package io.evenkeel.engine.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.RowHasher;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Streams one side past the other, which is in memory. For each probe batch it emits the pairs and
 * then the unmatched rows, and at the end the unmatched build rows. It can stop after any output
 * row and go on from there, so a hot key never makes an unbounded batch.
 */
final class Probe {
  /** Bounds a call that emits little, so that the caller can notice a cancelled task. */
  private static final int TESTS_PER_CALL = 1 << 20;

  /** With fewer repeated keys than this, no key has enough rows to be worth an interval index. */
  private static final int MIN_REPEATS_TO_SEARCH = 16;

  /** A larger table is unlikely to stay in the processor's cache. */
  private static final long CACHED_BYTES = 256 << 10;

  private final JoinOutput output;
  private final Side buildSide;
  private final Batch build;
  private final HashTable table;
  private final int[] probeKeys;
  private final RowHasher hasher;
  private final @Nullable JoinCondition condition;
  private final Matches out;
  private final int[] probeOut;
  private final int[] buildOut;
  private final boolean prefetches;

  /** Null where a key's head is the only row of interest. */
  private final @Nullable Candidates candidates;

  private final Verdicts buildVerdicts = new Verdicts();
  private final Verdicts probeVerdicts = new Verdicts();

  private BatchSource source;
  private Batch batch;
  private int[] heads = new int[0];
  private int row;
  private boolean rowStarted;

  /** The batch's rows from here on are left for {@link #remainingProbeRows}. */
  private int endRow;

  Probe(
      JoinSetup setup,
      JoinOutput output,
      Side buildSide,
      Batch build,
      BatchSource source,
      Matches out) {
    this.output = output;
    this.buildSide = buildSide;
    this.build = build;
    this.source = source;
    this.out = out;
    Side probeSide = buildSide.other();
    condition = setup.condition();
    table = new HashTable(build, setup.schema(buildSide).keyColumns(), setup.limits().hashMask());
    probeKeys = setup.schema(probeSide).keyColumns();
    hasher = HashTable.newHasher(probeKeys);
    probeOut = out.rows(probeSide);
    buildOut = out.rows(buildSide);
    candidates = candidates(setup);
    prefetches =
        output.emitsAllPairs()
            && table.repeats() < build.size() / 2
            && build.usedBytes() > CACHED_BYTES;
    buildVerdicts.reset(build.size(), output.emitsUnmatched(buildSide));
    batch = setup.schema(probeSide).newBatch();
    bind(batch);
  }

  /** Refills the output, perhaps with no rows. Returns false when there is nothing more. */
  boolean advance() {
    if (continueBatch() || (nextBatch() && continueBatch())) {
      return true;
    }
    out.size = buildVerdicts.takeUnmatched(buildOut, probeOut);
    return out.size > 0;
  }

  /** Like {@link #advance}, but begins no further probe row. False once the begun ones are done. */
  boolean finishBegunRows() {
    endRow = Math.min(endRow, rowStarted ? row + 1 : row);
    probeVerdicts.truncate(endRow);
    return continueBatch();
  }

  Batch build() {
    return build;
  }

  /** Whether a build row has matched, or has been emitted as unmatched. */
  boolean isSettled(int buildRow) {
    return buildVerdicts.isSettled(buildRow);
  }

  /** The probe rows not yet begun, the first of them copied into {@code scratch}. */
  BatchSource remainingProbeRows(Batch scratch) {
    if (endRow < batch.size()) {
      scratch.append(batch, endRow, batch.size() - endRow);
    }
    return source.prepend(scratch);
  }

  private @Nullable Candidates candidates(JoinSetup setup) {
    boolean headSuffices =
        output.emitsAllPairs()
            ? table.repeats() == 0
            : condition == null && !output.judges(buildSide);
    if (headSuffices) {
      return null;
    }
    JoinSetup.Ranges ranges = setup.ranges();
    return ranges != null && table.repeats() >= MIN_REPEATS_TO_SEARCH
        ? new SearchedCandidates(table, build, ranges.of(buildSide), ranges.of(buildSide.other()))
        : new ScannedCandidates(table, build.size());
  }

  private boolean nextBatch() {
    boolean nothingCanMatch = (candidates == null ? build.size() : candidates.remaining()) == 0;
    boolean emitsUnmatched = output.emitsUnmatched(buildSide.other());
    Batch next = nothingCanMatch && !emitsUnmatched ? null : source.next();
    if (next == null) {
      source = BatchSource.EMPTY;
      batch = Batch.viewOf(0);
      return false;
    }
    bind(next);
    batch = next;
    row = 0;
    endRow = next.size();
    if (heads.length < endRow) {
      heads = new int[endRow];
    }
    table.find(next, probeKeys, hasher.hash(next), heads);
    probeVerdicts.reset(endRow, emitsUnmatched);
    if (candidates != null) {
      candidates.prepare(next, heads);
    }
    return true;
  }

  private void bind(Batch probe) {
    Batch left = buildSide.pick(build, probe);
    Batch right = buildSide.pick(probe, build);
    out.bind(left, right);
    if (condition != null) {
      condition.bind(left, right);
    }
  }

  /** Returns false if the batch was done already. */
  private boolean continueBatch() {
    if (row == endRow) {
      out.size = probeVerdicts.takeUnmatched(probeOut, buildOut);
      return out.size > 0;
    }
    int size;
    if (candidates == null) {
      size = filter(pairWithHeads());
    } else if (output.emitsAllPairs()) {
      size = filter(pairWithAll(candidates));
    } else {
      size = pairOnce(candidates);
    }
    probeVerdicts.matched(probeOut, size, output.judges(buildSide.other()));
    buildVerdicts.matched(buildOut, size, output.judges(buildSide));
    out.size = output.emitsPairs() ? size : 0;
    return true;
  }

  private int pairWithHeads() {
    int end = Math.min(endRow, row + probeOut.length);
    int size = 0;
    for (int i = row; i < end; i++) {
      probeOut[size] = i;
      buildOut[size] = heads[i];
      size += heads[i] == HashTable.ABSENT ? 0 : 1;
    }
    row = end;
    return size;
  }

  private int pairWithAll(Candidates rows) {
    int size = 0;
    while (size < probeOut.length && beginRow(rows)) {
      int end = rows.take(buildOut, size, buildOut.length);
      Arrays.fill(probeOut, size, end, row);
      size = end;
      if (end < buildOut.length) {
        endOfRow();
      }
    }
    return size;
  }

  /** Finds the first partner of each row of the judged side, and tests no pair beyond it. */
  private int pairOnce(Candidates rows) {
    boolean judgesBuild = output.judges(buildSide);
    int size = 0;
    for (int tests = 0;
        tests < TESTS_PER_CALL && size < probeOut.length && beginRow(rows);
        tests++) {
      int buildRow = rows.next();
      if (buildRow == Candidates.NONE) {
        endOfRow();
      } else if (matches(buildRow)) {
        probeOut[size] = row;
        buildOut[size++] = buildRow;
        if (judgesBuild) {
          rows.retire();
        } else {
          endOfRow();
        }
      }
    }
    return size;
  }

  /** Moves to a probe row whose key is in the table, unless one is under way. */
  private boolean beginRow(Candidates rows) {
    if (!rowStarted) {
      while (row < endRow && heads[row] == HashTable.ABSENT) {
        row++;
      }
      rowStarted = row < endRow;
      if (rowStarted) {
        rows.start(row, heads[row]);
      }
    }
    return rowStarted;
  }

  private void endOfRow() {
    row++;
    rowStarted = false;
  }

  private int filter(int size) {
    if (prefetches) {
      build.prefetch(buildOut, size);
    }
    return condition == null
        ? size
        : condition.filter(out.rows(Side.LEFT), out.rows(Side.RIGHT), size);
  }

  private boolean matches(int buildRow) {
    return condition == null
        || (buildSide == Side.LEFT ? condition.test(buildRow, row) : condition.test(row, buildRow));
  }
}
