package io.evenkeel.cli.console;

import java.io.PrintWriter;
import java.util.Locale;

/** Results go to {@code out} and all else to {@code err}, so that results can be piped. */
public record Console(PrintWriter out, PrintWriter err) {
  /** Tells the user something that is no part of the result, on one line. */
  public void note(String message) {
    err.println("evenkeel: " + escape(message));
    err.flush();
  }

  /** Spells out control characters, which could break a line or steer the terminal. */
  public static String escape(String text) {
    StringBuilder escaped = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> escaped.append("\\n");
        case '\r' -> escaped.append("\\r");
        case '\t' -> escaped.append("\\t");
        default -> {
          if (Character.isISOControl(c)) {
            escaped.append(String.format("\\u%04x", (int) c));
          } else {
            escaped.append(c);
          }
        }
      }
    }
    return escaped.toString();
  }

  public static String seconds(double millis) {
    return String.format(Locale.ROOT, "%.2f", millis / 1000);
  }

  public static String times(double ratio) {
    return String.format(Locale.ROOT, "%.2fx", ratio);
  }
}
