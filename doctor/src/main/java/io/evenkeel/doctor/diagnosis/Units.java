package io.evenkeel.doctor.diagnosis;

import io.evenkeel.core.join.Side;
import java.util.List;
import java.util.OptionalLong;

/** Figures for people. Sizes are binary, as in Spark's settings. */
public final class Units {
  private static final List<String> SIZES = List.of("B", "KB", "MB", "GB", "TB", "PB");

  private Units() {}

  public static String count(long count) {
    // Every finding has several figures, and String.format would take longer than finding it.
    StringBuilder digits = new StringBuilder().append(count);
    for (int at = digits.length() - 3; at > (count < 0 ? 1 : 0); at -= 3) {
      digits.insert(at, ',');
    }
    return digits.toString();
  }

  public static String count(OptionalLong count) {
    return count.isPresent() ? count(count.getAsLong()) : "unknown";
  }

  /** Such as "1 join" and "2 joins". */
  public static String count(long count, String one, String many) {
    return count(count) + " " + (count == 1 ? one : many);
  }

  public static String bytes(long bytes) {
    double value = (double) bytes;
    int unit = 0;
    for (; value >= 1024 && unit < SIZES.size() - 1; unit++) {
      value /= 1024;
    }
    return number(value) + " " + SIZES.get(unit);
  }

  public static String duration(long millis) {
    if (millis < 1000) {
      return millis + " ms";
    } else if (millis < 180_000) {
      return number((double) millis / 1000) + " s";
    }
    return millis < 10_800_000
        ? number((double) millis / 60_000) + " min"
        : number((double) millis / 3_600_000) + " h";
  }

  public static String percent(double share) {
    return number(100 * share) + "%";
  }

  /** With one decimal where that matters. */
  public static String number(double value) {
    long tenths = Math.round(10 * value);
    return Math.abs(value) >= 100 || tenths % 10 == 0
        ? count(Math.round(value))
        : String.valueOf((double) tenths / 10);
  }

  public static String shortened(String text, int length) {
    return text.length() <= length ? text : text.substring(0, length) + "...";
  }

  public static String side(Side side) {
    return side.pick("left", "right");
  }
}
