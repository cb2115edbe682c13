package io.evenkeel.doctor.log;

import java.io.IOException;

/** A log that cannot be read. The message names the place, the cause and, where known, the fix. */
public final class BadLogException extends IOException {
  private static final long serialVersionUID = 1;

  public BadLogException(String message) {
    super(message);
  }
}
