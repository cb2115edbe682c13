package io.evenkeel.cli.console;

/** A failure whose message says all that the user needs: the cause and, where known, the fix. */
public final class UserError extends RuntimeException {
  private static final long serialVersionUID = 1;

  public UserError(String message) {
    super(message);
  }

  /** Puts the place, such as a file and line, before the description of {@code cause}. */
  public UserError(String place, Throwable cause) {
    super(place + ": " + Failures.describe(cause), cause);
  }
}
