package io.evenkeel.cli;

import io.evenkeel.cli.console.Console;
import java.io.PrintWriter;
import java.io.StringWriter;

/** A console whose two streams a test can read back. */
public final class CapturedConsole {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  public Console console() {
    return new Console(new PrintWriter(out), new PrintWriter(err));
  }

  public String out() {
    return out.toString();
  }

  public String err() {
    return err.toString();
  }
}
