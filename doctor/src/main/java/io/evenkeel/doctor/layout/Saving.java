package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.diagnosis.Tolerance;

/**
 * The time that a change would save.
 *
 * @param queryMillis the whole time of the queries in which it would
 * @param occasions how many shuffles, scans or joins it comes from
 */
record Saving(double millis, long queryMillis, long occasions) {
  static final Saving NONE = new Saving(0, 0, 0);

  /** With a saving in other queries. */
  Saving plus(Saving other) {
    return new Saving(
        millis + other.millis, queryMillis + other.queryMillis, occasions + other.occasions);
  }

  /** With a saving in much the same queries. */
  Saving beside(Saving other) {
    return new Saving(
        millis + other.millis,
        Math.max(queryMillis, other.queryMillis),
        occasions + other.occasions);
  }

  Saving times(double share) {
    return new Saving(share * millis, queryMillis, occasions);
  }

  boolean pays(Tolerance tolerance) {
    return millis > 0 && millis >= (double) tolerance.leastMillis(queryMillis);
  }

  long wholeMillis() {
    return Math.round(millis);
  }
}
