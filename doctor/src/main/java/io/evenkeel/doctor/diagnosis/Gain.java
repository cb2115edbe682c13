package io.evenkeel.doctor.diagnosis;

import java.util.Optional;

/** The time that a fix should save on the same slots. The top is twice the bottom. */
public record Gain(long lowMillis, long highMillis) {
  /** Empty if the fix costs about what it saves. */
  public static Optional<Gain> around(double millis) {
    // Two digits are all that an estimate has, and a rounded bottom doubles to a round top.
    double bottom = millis / Math.sqrt(2);
    double step = Math.max(1, Math.pow(10, Math.floor(Math.log10(bottom)) - 1));
    long low = (long) Math.min(Long.MAX_VALUE / 4.0, Math.rint(bottom / step) * step);
    return bottom >= 1 ? Optional.of(new Gain(low, 2 * low)) : Optional.empty();
  }

  public boolean contains(long millis) {
    return millis >= lowMillis && millis <= highMillis;
  }

  public String describe() {
    return Units.duration(lowMillis) + " to " + Units.duration(highMillis);
  }
}
