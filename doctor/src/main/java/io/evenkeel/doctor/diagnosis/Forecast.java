package io.evenkeel.doctor.diagnosis;

import java.util.List;

/**
 * What Evenkeel did with an operator, or would do.
 *
 * @param reason the name of a {@code Reason}, or empty where the log cannot tell which
 * @param savings likewise, as logged
 * @param isLogged whether it is the extension's own decision, and not worked out afterwards
 */
public record Forecast(String reason, List<String> savings, String text, boolean isLogged) {
  public String label() {
    return isLogged ? "Evenkeel" : "With Evenkeel";
  }
}
