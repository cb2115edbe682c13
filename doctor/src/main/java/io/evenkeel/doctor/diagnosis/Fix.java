package io.evenkeel.doctor.diagnosis;

import java.util.Optional;

/**
 * Something to paste, in two languages that do the same.
 *
 * @param gain empty if the log gives no ground to expect one
 */
public record Fix(Kind kind, String summary, String sql, String pyspark, Optional<Gain> gain) {
  public enum Kind {
    /** To run before the query. */
    SETTING,
    /** To put after the SELECT that holds the join. */
    HINT,
    /** Defines {@code fixed_join}, to read in the join's place. */
    REWRITE,
    /** A change that only the query's author can make. Any code helps to find where. */
    ADVICE
  }

  public static Fix advice(String summary) {
    return new Fix(Kind.ADVICE, summary, "", "", Optional.empty());
  }

  public Fix saving(double millis) {
    return new Fix(kind, summary, sql, pyspark, Gain.around(millis));
  }
}
