package io.evenkeel.cli;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.doctor.diagnosis.Tolerance;
import org.jspecify.annotations.Nullable;

/** Reads an option that says from how many seconds up something is worth reporting. */
final class Tolerances {
  private Tolerances() {}

  static Tolerance of(String option, @Nullable Double seconds) {
    if (seconds != null && !(seconds >= 0)) {
      throw new UserError(option + " needs zero or more seconds, but got " + seconds);
    }
    return seconds == null ? Tolerance.DEFAULT : new Tolerance(Math.round(seconds * 1000), 0);
  }
}
