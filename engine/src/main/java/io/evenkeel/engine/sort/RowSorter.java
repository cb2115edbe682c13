package io.evenkeel.engine.sort;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BytesColumn;
import io.evenkeel.engine.batch.Column;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * A stable sort of row numbers. It sorts by a 64-bit word of the first key, most significant digit
 * first, and then each run of equal words by the next word of that key or by the next key.
 */
public final class RowSorter {
  /** Two row numbers and two words. */
  static final int BYTES_PER_ROW = 2 * (Integer.BYTES + Long.BYTES);

  private static final int MAX_DIGIT_BITS = 11;

  /** Up to so many, inserting one by one is quickest. */
  private static final int FEW_ROWS = 4;

  private static final int FEW_WORDS = 24;

  /** Rows that are equal in the keys before one, and in that one's first bytes. */
  private record Run(int from, int to, int key, int skippedBytes) {}

  private final Batch batch;
  private final RowOrder order;
  private final int[] rows;
  private final int[] spareRows;
  private final long[] words;
  private final long[] spareWords;

  /** Not recursion, since long values that share a prefix would overflow the stack. */
  private final Deque<Run> unsorted = new ArrayDeque<>();

  private RowSorter(Batch batch, RowOrder order) {
    this.batch = batch;
    this.order = order;
    rows = new int[batch.size()];
    Arrays.setAll(rows, row -> row);
    spareRows = new int[rows.length];
    words = new long[rows.length];
    spareWords = new long[rows.length];
  }

  /** The numbers of the batch's rows, in that order. */
  public static int[] sort(Batch batch, RowOrder order) {
    RowSorter sorter = new RowSorter(batch, order);
    sorter.breakTies(0, batch.size(), 0, 0);
    while (!sorter.unsorted.isEmpty()) {
      sorter.sortRun(sorter.unsorted.pop());
    }
    return sorter.rows;
  }

  private void breakTies(int from, int to, int key, int skippedBytes) {
    if (key == order.size()) {
      return;
    }
    if (to - from > FEW_ROWS) {
      unsorted.push(new Run(from, to, key, skippedBytes));
      return;
    }
    for (int i = from + 1; i < to; i++) {
      int row = rows[i];
      int place = i;
      for (; place > from && order.compare(key, batch, rows[place - 1], batch, row) > 0; place--) {
        rows[place] = rows[place - 1];
      }
      rows[place] = row;
    }
  }

  private void sortRun(Run all) {
    RowOrder.Key key = order.key(all.key());
    Column column = batch.column(key.column());
    Run run = column.mayHaveNulls() && all.skippedBytes() == 0 ? setNullsAside(all, column) : all;
    long flip = key.descending() ? -1 : 0;
    for (int i = run.from(); i < run.to(); i++) {
      words[i] = column.sortWord(rows[i], run.skippedBytes()) ^ flip;
    }
    sortWords(run.from(), run.to());

    int sortedBytes = run.skippedBytes() + Column.SORT_WORD_BYTES;
    for (int start = run.from(), end; start < run.to(); start = end) {
      end = start + 1;
      while (end < run.to() && words[end] == words[start]) {
        end++;
      }
      if (column instanceof BytesColumn bytes && bytes.length(rows[start]) > sortedBytes) {
        breakTies(start, end, run.key(), sortedBytes);
      } else {
        breakTies(start, end, run.key() + 1, 0);
      }
    }
  }

  /** Returns what is left. */
  private Run setNullsAside(Run run, Column column) {
    int nulls = 0;
    int end = run.from();
    for (int i = run.from(); i < run.to(); i++) {
      if (column.isNull(rows[i])) {
        spareRows[nulls++] = rows[i];
      } else {
        rows[end++] = rows[i];
      }
    }
    boolean first = order.key(run.key()).nullsFirst();
    int firstNull = first ? run.from() : end;
    int shift = first ? nulls : 0;
    System.arraycopy(rows, run.from(), rows, run.from() + shift, end - run.from());
    System.arraycopy(spareRows, 0, rows, firstNull, nulls);
    breakTies(firstNull, firstNull + nulls, run.key() + 1, 0);
    return new Run(run.from() + shift, end + shift, run.key(), 0);
  }

  private void sortWords(int from, int to) {
    if (to - from <= FEW_WORDS) {
      insertWords(from, to);
      return;
    }
    long min = words[from];
    long max = min;
    boolean sorted = true;
    for (int i = from + 1; i < to; i++) {
      sorted &= words[i] >= max;
      min = Math.min(min, words[i]);
      max = Math.max(max, words[i]);
    }
    if (sorted) {
      return;
    }
    int digitBits =
        Math.min(MAX_DIGIT_BITS, Integer.SIZE - Integer.numberOfLeadingZeros(to - from));
    int shift = Math.max(0, Long.SIZE - Long.numberOfLeadingZeros(max - min) - digitBits);
    int start = from;
    for (int end : distribute(from, to, min, shift, 1 << digitBits)) {
      if (end - start > FEW_WORDS) {
        sortWords(start, end);
      }
      start = end;
    }
    // One pass for all the small groups, none of which has a word to pass another's.
    insertWords(from, to);
  }

  /** Groups the words by one digit, and returns where each group ends. */
  private int[] distribute(int from, int to, long min, int shift, int digits) {
    int[] next = new int[digits];
    for (int i = from; i < to; i++) {
      next[(int) ((words[i] - min) >>> shift)]++;
    }
    for (int digit = 0, start = from; digit < digits; digit++) {
      int count = next[digit];
      next[digit] = start;
      start += count;
    }
    for (int i = from; i < to; i++) {
      int place = next[(int) ((words[i] - min) >>> shift)]++;
      spareWords[place] = words[i];
      spareRows[place] = rows[i];
    }
    System.arraycopy(spareWords, from, words, from, to - from);
    System.arraycopy(spareRows, from, rows, from, to - from);
    return next;
  }

  private void insertWords(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long word = words[i];
      int row = rows[i];
      int place = i;
      for (; place > from && words[place - 1] > word; place--) {
        words[place] = words[place - 1];
        rows[place] = rows[place - 1];
      }
      words[place] = word;
      rows[place] = row;
    }
  }
}
