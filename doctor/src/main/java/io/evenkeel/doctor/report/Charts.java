package io.evenkeel.doctor.report;

import io.evenkeel.doctor.diagnosis.Picture;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.Task;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.LongFunction;

/** Draws a picture's charts as inline SVG. */
final class Charts {
  private static final double WIDTH = 520;
  private static final double HEIGHT = 200;
  private static final double LEFT = 62;
  private static final double TOP = 18;
  private static final double RIGHT = WIDTH - 4;
  private static final double BOTTOM = HEIGHT - 20;

  /**
   * A limit beyond this many times the largest bar would flatten the bars, and is pinned on top.
   */
  private static final long OFF_SCALE = 4;

  private final Html html;

  Charts(Html html) {
    this.html = html;
  }

  void sizes(Picture.Sizes sizes, int tasks) {
    long largest = Math.max(1, sizes.bars().stream().mapToLong(Picture.Bar::value).max().orElse(0));
    long top =
        sizes.limits().stream()
            .mapToLong(limit ->
                limit.value() > OFF_SCALE * largest ? largest + largest / 4 : limit.value())
            .reduce(largest, Math::max);
    LongFunction<String> format =
        sizes.unit() == Picture.Unit.BYTES ? Units::bytes : Charts::shortCount;
    figure(
        sizes.title(),
        () -> {
          for (long value : new long[] {0, top / 2, top}) {
            line("grid", LEFT, y(value, top), RIGHT, y(value, top));
            label("", "end", LEFT - 6, y(value, top) + 4, format.apply(value));
          }
          double step = (RIGHT - LEFT) / Math.max(1, sizes.bars().size());
          double width = Math.min(60, 0.8 * step);
          for (int i = 0; i < sizes.bars().size(); i++) {
            Picture.Bar bar = sizes.bars().get(i);
            double height = Math.max(1, BOTTOM - y(bar.value(), top));
            box(
                bar.isHot() ? "hot" : "task",
                new Box(
                    LEFT + i * step + (step - width) / 2,
                    BOTTOM - height,
                    bar.isHot() ? Math.max(3, width) : width,
                    height),
                "Task %s: %s".formatted(bar.partition(), format.apply(bar.value())));
          }
          // One label on each side, so that limits of about the same size stay readable.
          for (int i = 0; i < sizes.limits().size(); i++) {
            Picture.Limit limit = sizes.limits().get(i);
            double y = y(limit.value(), top);
            line("limit", LEFT, y, RIGHT, y);
            String text =
                limit.label()
                    + ": "
                    + format.apply(limit.value())
                    + (limit.value() > top ? " ↑" : "");
            label("limit", i == 0 ? "start" : "end", i == 0 ? LEFT + 4 : RIGHT, y - 5, text);
          }
          String grouping =
              sizes.bars().size() < tasks ? "; each bar is the largest of several" : "";
          label(
              "",
              "middle",
              (LEFT + RIGHT) / 2,
              HEIGHT - 4,
              Units.count(tasks, "task", "tasks") + grouping);
        });
  }

  /**
   * @param axisMillis at least {@link #lengthOf} the picture
   */
  void timeline(String title, Picture picture, long axisMillis) {
    List<Long> laneEnds = new ArrayList<>();
    int[] lanes = picture.spans().stream().mapToInt(span -> takeLane(laneEnds, span)).toArray();
    double step = Math.min(64, (BOTTOM - TOP) / Math.max(1, laneEnds.size()));
    double top = (TOP + BOTTOM - step * laneEnds.size()) / 2;
    double scale = (RIGHT - LEFT) / (double) Math.max(1, axisMillis);
    int shown = picture.spans().size();
    figure(
        title + (shown < picture.tasks() ? ", the %s longest".formatted(shown) : ""),
        () -> {
          for (int quarter = 0; quarter <= 4; quarter++) {
            double x = LEFT + (RIGHT - LEFT) * quarter / 4;
            line("grid", x, TOP, x, BOTTOM);
            label(
                "",
                quarter == 4 ? "end" : "middle",
                x,
                HEIGHT - 4,
                Units.duration(axisMillis * quarter / 4));
          }
          label("", "end", LEFT - 6, (TOP + BOTTOM) / 2 + 4, "slots");
          for (int i = 0; i < shown; i++) {
            Picture.Span span = picture.spans().get(i);
            boolean ended = span.state() == Task.State.SUCCEEDED;
            box(
                (span.isHot() ? "hot" : "task") + (ended ? " ended" : " open"),
                new Box(
                    LEFT + scale * (double) span.startMillis(),
                    top + lanes[i] * step,
                    Math.max(0.6, scale * (double) span.millis() - 1),
                    Math.max(span.isHot() ? 3 : 0.5, 0.85 * step)),
                "Task %s: %s, %s"
                    .formatted(
                        span.partition(),
                        Units.duration(span.millis()),
                        span.state().name().toLowerCase(Locale.ROOT)));
          }
        });
  }

  static long lengthOf(Picture picture) {
    return picture.spans().stream()
        .mapToLong(span -> span.startMillis() + span.millis())
        .max()
        .orElse(0);
  }

  /** A task's end is stamped a little after its successor's launch. */
  private static int takeLane(List<Long> laneEnds, Picture.Span span) {
    int lane = 0;
    while (lane < laneEnds.size() && laneEnds.get(lane) > span.startMillis()) {
      lane++;
    }
    long end = span.startMillis() + span.millis() - Math.min(50, span.millis() / 2);
    if (lane == laneEnds.size()) {
      laneEnds.add(end);
    } else {
      laneEnds.set(lane, end);
    }
    return lane;
  }

  private static String shortCount(long count) {
    double value = (double) count;
    if (count >= 1_000_000_000) {
      return Units.number(value / 1e9) + " bn";
    }
    return count >= 1_000_000 ? Units.number(value / 1e6) + " M" : Units.count(count);
  }

  private static double y(long value, long top) {
    return BOTTOM - (BOTTOM - TOP) * Math.max(0, Math.min(1, (double) value / (double) top));
  }

  private void figure(String title, Runnable content) {
    html.within(
        "figure",
        () ->
            html.element("figcaption", title)
                .within(
                    "svg",
                    content,
                    "viewBox",
                    "0 0 " + WIDTH + " " + HEIGHT,
                    "role",
                    "img",
                    "aria-label",
                    title));
  }

  private record Box(double x, double y, double width, double height) {}

  private void box(String style, Box box, String tooltip) {
    html.within(
        "rect",
        () -> html.element("title", tooltip),
        "class",
        style,
        "x",
        box.x(),
        "y",
        box.y(),
        "width",
        box.width(),
        "height",
        box.height());
  }

  private void line(String style, double x1, double y1, double x2, double y2) {
    html.element("line", "", "class", style, "x1", x1, "y1", y1, "x2", x2, "y2", y2);
  }

  private void label(String style, String anchor, double x, double y, String text) {
    html.element("text", text, "class", style, "text-anchor", anchor, "x", x, "y", y);
  }
}
