package io.evenkeel.cli.bench;

import io.evenkeel.cli.console.Console;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Draws speedups as bars on a logarithmic axis, with wall time and replay side by side. */
final class Chart {
  private static final int WIDTH = 860;
  private static final int TOP = 70;
  private static final int ROW_HEIGHT = 28;
  private static final int BAR_HEIGHT = 10;
  private static final int PIXELS_PER_DOUBLING = 50;
  private static final double LEAST = 0.5;
  private static final double MOST = 32;
  private static final String OVER_SPARK = "#9db8d9";
  private static final String OVER_PEER = "#1f4e8c";

  /** Its {@code origin} is where a speedup of one lies. */
  private record Panel(String title, int origin, Speedup overSpark, Speedup overPeer) {}

  private static final List<Panel> PANELS =
      List.of(
          new Panel(
              "Wall time on two cores",
              190,
              Speedup.WALL_OVER_FASTER_SPARK,
              Speedup.WALL_OVER_BEST_PEER),
          new Panel(
              "Replay on 32 slots (a simulation)",
              550,
              Speedup.REPLAY_OVER_FASTER_SPARK,
              Speedup.REPLAY_OVER_BEST_PEER));

  private final StringBuilder svg = new StringBuilder();

  private Chart() {}

  /** The labels are the suite's own names, and need no escaping. */
  static String of(Map<String, Map<Speedup, Double>> rows) {
    Chart chart = new Chart();
    int bottom = TOP + ROW_HEIGHT * rows.size();
    chart.box(0, 0, WIDTH, bottom + 10, "#fff");
    chart.legend(190, OVER_SPARK, "Over the faster Spark");
    chart.legend(360, OVER_PEER, "Over the best peer");
    PANELS.forEach(panel -> chart.axis(panel, bottom));
    int y = TOP;
    for (Map.Entry<String, Map<Speedup, Double>> row : rows.entrySet()) {
      chart.text(10, y + 15, row.getKey());
      for (Panel panel : PANELS) {
        chart.bar(panel, y, row.getValue().get(panel.overSpark()), OVER_SPARK);
        chart.bar(panel, y + BAR_HEIGHT + 1, row.getValue().get(panel.overPeer()), OVER_PEER);
      }
      y += ROW_HEIGHT;
    }
    return String.format(
        Locale.ROOT,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %d' font-family='sans-serif' font-size='11'>%n%s</svg>%n",
        WIDTH,
        bottom + 10,
        chart.svg);
  }

  private void legend(int x, String colour, String label) {
    box(x, 10, BAR_HEIGHT, BAR_HEIGHT, colour);
    text(x + 15, 19, label);
  }

  private void axis(Panel panel, int bottom) {
    text(panel.origin(), 43, panel.title());
    for (int speedup = 1; speedup <= MOST; speedup *= 2) {
      box(xOf(panel, speedup), TOP - 4, 1, bottom - TOP + 4, speedup == 1 ? "#555" : "#e4e4e4");
      text(xOf(panel, speedup) - 5, TOP - 8, speedup + "x");
    }
  }

  private void bar(Panel panel, int y, @Nullable Double speedup, String colour) {
    if (speedup != null) {
      int end = xOf(panel, speedup);
      box(Math.min(end, panel.origin()), y, Math.abs(end - panel.origin()), BAR_HEIGHT, colour);
      text(Math.max(end, panel.origin()) + 4, y + BAR_HEIGHT - 1, Console.times(speedup));
    }
  }

  private static int xOf(Panel panel, double speedup) {
    double doublings = Math.log(Math.max(LEAST, Math.min(MOST, speedup))) / Math.log(2);
    return panel.origin() + (int) Math.round(PIXELS_PER_DOUBLING * doublings);
  }

  private void box(int x, int y, int width, int height, String colour) {
    svg.append(
        String.format(
            Locale.ROOT,
            "<rect x='%d' y='%d' width='%d' height='%d' fill='%s'/>%n",
            x,
            y,
            width,
            height,
            colour));
  }

  private void text(int x, int y, String text) {
    svg.append(String.format(Locale.ROOT, "<text x='%d' y='%d'>%s</text>%n", x, y, text));
  }
}
