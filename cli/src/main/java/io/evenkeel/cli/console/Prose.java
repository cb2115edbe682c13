package io.evenkeel.cli.console;

import java.io.PrintWriter;
import org.apache.commons.text.WordUtils;

/** Prints the paragraphs and code of a report, with control characters escaped. */
public record Prose(PrintWriter out) {
  private static final int WIDTH = 100;

  public void paragraph(String indent, String text) {
    WordUtils.wrap(Console.escape(text), WIDTH - indent.length())
        .lines()
        .forEach(line -> out.println(indent + line));
  }

  /** Not indented, as Python would not take that. Prints nothing if there is no code. */
  public void code(String heading, String code) {
    if (!code.isEmpty()) {
      out.println();
      out.println(heading);
      code.lines().forEach(line -> out.println(Console.escape(line)));
    }
  }
}
