package io.evenkeel.doctor.diagnosis;

/**
 * How much lost time is not worth a finding.
 *
 * @param share of the query's time
 */
public record Tolerance(long millis, double share) {
  public static final Tolerance DEFAULT = new Tolerance(1000, 0.05);

  /** The least lost time that is reported in a query of that length. */
  public long leastMillis(long queryMillis) {
    return Math.max(millis, (long) (share * (double) queryMillis));
  }
}
