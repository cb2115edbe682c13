package io.evenkeel.doctor.plan;

import io.evenkeel.core.decision.Reason;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Tells from the text of one of Spark's windows whether Evenkeel would run it. A plan shows
 * functions and frames, but neither types nor whether an argument can fail.
 */
public final class WindowCoverage {
  /** The longest offset that the engine's outlines hold. */
  private static final int MAX_OFFSET_ROWS = 10_000;

  private static final Set<String> FUNCTIONS =
      Set.of(
          "row_number",
          "rank",
          "dense_rank",
          "percent_rank",
          "cume_dist",
          "ntile",
          "lag",
          "lead",
          "count",
          "sum",
          "avg",
          "mean",
          "min",
          "max",
          "first",
          "first_value",
          "last",
          "last_value");

  private static final String SPECIFICATION = " windowspecdefinition(";
  private static final String FRAME = "specifiedwindowframe";
  private static final Pattern OFFSET = Pattern.compile("-?(\\d{1,9})");

  private WindowCoverage() {}

  /** Why the window would stay Spark's, if its text shows a reason. */
  public static Optional<Reason> refusal(PlanNode window) {
    if (!window.computesWindow()) {
      return Optional.of(Reason.WINDOW_FUNCTION);
    } else if (window.inputs().stream().anyMatch(PlanNode::limitsWindow)) {
      return Optional.of(Reason.WINDOW_LIMITED);
    }
    // Each function stands just before its specification, and its frame inside that.
    String[] parts = window.text().split(Pattern.quote(SPECIFICATION), -1);
    for (int i = 1; i < parts.length; i++) {
      if (!endsInCoveredCall(parts[i - 1])) {
        return Optional.of(Reason.WINDOW_FUNCTION);
      } else if (!hasCoveredFrame(parts[i])) {
        return Optional.of(Reason.WINDOW_FRAME);
      }
    }
    return Optional.empty();
  }

  /** The parentheses of a FILTER clause have no name before them, so that is refused too. */
  private static boolean endsInCoveredCall(String text) {
    int open = text.length();
    int depth = 0;
    while (open > 0 && (depth > 0 || open == text.length())) {
      char c = text.charAt(--open);
      if (c == ')') {
        depth++;
      } else if (c == '(') {
        depth--;
      }
    }
    int start = open;
    while (start > 0 && Character.isJavaIdentifierPart(text.charAt(start - 1))) {
      start--;
    }
    String name = text.substring(start, open);
    // Spark's optimizer turns some calls of first into the first of these.
    return FUNCTIONS.contains(name)
        || (name.equals("nth_value") && text.matches("(?s).*, 1, (true|false)\\)"));
  }

  /** A frame that starts within the partition must end at a number of rows. */
  private static boolean hasCoveredFrame(String specification) {
    int at = specification.indexOf(FRAME);
    List<String> frame = at < 0 ? List.of() : PlanText.firstArguments(specification.substring(at));
    if (frame.size() != 3) {
      return false;
    }
    boolean countsRows = frame.get(0).equals("RowFrame");
    List<String> edges = frame.subList(1, 3);
    return edges.stream()
            .allMatch(edge ->
                isUnbounded(edge) || edge.startsWith("currentrow") || (countsRows && isNear(edge)))
        && (isUnbounded(edges.get(0)) || (countsRows && !isUnbounded(edges.get(1))));
  }

  private static boolean isUnbounded(String edge) {
    return edge.startsWith("unbounded");
  }

  private static boolean isNear(String edge) {
    Matcher offset = OFFSET.matcher(edge);
    return offset.matches() && Integer.parseInt(offset.group(1)) <= MAX_OFFSET_ROWS;
  }
}
