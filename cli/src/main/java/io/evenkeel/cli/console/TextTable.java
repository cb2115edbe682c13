package io.evenkeel.cli.console;

import java.io.PrintWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** Prints rows in aligned columns under a header. */
public final class TextTable {
  /** A longer value is printed whole, but does not widen its column in every other row. */
  private static final int MAX_PADDED_WIDTH = 80;

  private final List<String> header;
  private final IntPredicate isRightAligned;

  public TextTable(List<String> header, IntPredicate isRightAligned) {
    this.header = header;
    this.isRightAligned = isRightAligned;
  }

  /** Goes through {@code rows} twice and keeps none, so they need not fit in memory. */
  public void print(PrintWriter out, Iterable<List<String>> rows) {
    int[] widths = new int[header.size()];
    widen(widths, header);
    rows.forEach(row -> widen(widths, row));

    out.println(line(widths, header));
    out.println(line(widths, Arrays.stream(widths).mapToObj("-"::repeat).toList()));
    rows.forEach(row -> out.println(line(widths, row)));
    out.flush();
  }

  private static void widen(int[] widths, List<String> row) {
    for (int i = 0; i < row.size(); i++) {
      int width = Math.min(width(Console.escape(row.get(i))), MAX_PADDED_WIDTH);
      widths[i] = Math.max(widths[i], width);
    }
  }

  private String line(int[] widths, List<String> row) {
    StringBuilder line = new StringBuilder();
    int endOfLastValue = 0;
    for (int i = 0; i < row.size(); i++) {
      String cell = Console.escape(row.get(i));
      String padding = " ".repeat(Math.max(0, widths[i] - width(cell)));
      boolean right = isRightAligned.test(i);
      line.append(right ? padding : "").append(cell);
      if (!cell.isEmpty()) {
        endOfLastValue = line.length();
      }
      line.append(right ? "" : padding).append("  ");
    }
    return line.substring(0, endOfLastValue);
  }

  private static int width(String cell) {
    return cell.codePointCount(0, cell.length());
  }
}
