package io.evenkeel.cli.console;

import me.tongfei.progressbar.ConsoleProgressBarConsumer;
import me.tongfei.progressbar.ProgressBar;
import me.tongfei.progressbar.ProgressBarBuilder;
import me.tongfei.progressbar.ProgressBarStyle;
import org.jspecify.annotations.Nullable;

/** A progress bar on standard error that leaves no trace, and is absent off a terminal. */
public final class Progress implements AutoCloseable {
  /** Set by the launcher: Java cannot tell whether standard error alone is a terminal. */
  private static final boolean ON_TERMINAL = Boolean.getBoolean("evenkeel.terminal");

  private static final int WIDTH = 79;

  private final @Nullable ProgressBar bar;

  public Progress(String label) {
    bar =
        ON_TERMINAL
            ? new ProgressBarBuilder()
                .setTaskName(Console.escape(label))
                .setInitialMax(0)
                .setStyle(ProgressBarStyle.ASCII)
                .setConsumer(new SameLine())
                .setUpdateIntervalMillis(250)
                .continuousUpdate()
                .hideEta()
                .clearDisplayOnFinish()
                .build()
            : null;
  }

  /** Adds to the total, which grows as adaptive execution plans further stages. */
  public void expect(int steps) {
    if (bar != null) {
      bar.maxHint(bar.getMax() + steps);
    }
  }

  public void step() {
    if (bar != null) {
      bar.step();
    }
  }

  @Override
  public void close() {
    if (bar != null) {
      bar.close();
    }
  }

  private static final class SameLine extends ConsoleProgressBarConsumer {
    SameLine() {
      super(System.err, WIDTH);
    }

    @Override
    public void close() {
      // The library would end the cleared line, and so leave a blank one behind for each bar.
    }
  }
}
