package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.console.Console;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;

class MainTest {
  @Test
  void anErrorOfTheJvmIsAFailureAndNoDifferenceInRows() {
    StringWriter overflowing =
        new StringWriter() {
          @Override
          public void write(String text, int offset, int length) {
            throw new StackOverflowError();
          }
        };
    StringWriter err = new StringWriter();

    int status =
        Main.run(new Console(new PrintWriter(overflowing), new PrintWriter(err)), "--help");

    assertThat(status).isEqualTo(2);
    assertThat(err.toString()).isEqualToIgnoringNewLines("evenkeel: java.lang.StackOverflowError");
  }
}
