package io.evenkeel.doctor.report;

import java.util.List;
import java.util.Locale;

/** Builds HTML and SVG in which every text and attribute value is escaped. */
final class Html {
  private final StringBuilder out = new StringBuilder();

  /**
   * @param attributes names and values in turn
   */
  Html within(String tag, Runnable content, Object... attributes) {
    out.append('<').append(tag);
    for (int i = 0; i < attributes.length; i += 2) {
      out.append(' ').append(attributes[i]).append("=\"");
      text(
          attributes[i + 1] instanceof Double number
              ? String.format(Locale.ROOT, "%.1f", number)
              : attributes[i + 1].toString());
      out.append('"');
    }
    out.append('>');
    content.run();
    out.append("</").append(tag).append('>');
    return this;
  }

  Html element(String tag, String text, Object... attributes) {
    return within(tag, () -> text(text), attributes);
  }

  Html text(String text) {
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '<' -> out.append("&lt;");
        case '>' -> out.append("&gt;");
        case '&' -> out.append("&amp;");
        case '"' -> out.append("&quot;");
        default ->
            out.append(Character.isISOControl(c) && !Character.isWhitespace(c) ? '\ufffd' : c);
      }
    }
    return this;
  }

  /** For the project's own constants only. */
  Html markup(String markup) {
    out.append(markup);
    return this;
  }

  void table(Table table) {
    within(
        "table",
        () -> {
          row("th", table.header());
          table.rows().forEach(cells -> row("td", cells));
        });
  }

  void row(String cellTag, List<String> cells) {
    within("tr", () -> cells.forEach(cell -> element(cellTag, cell)));
  }

  void details(String summary, Runnable content) {
    within("details", () -> summarised(summary, content));
  }

  void openDetails(String summary, Runnable content) {
    within("details", () -> summarised(summary, content), "open", "");
  }

  private void summarised(String summary, Runnable content) {
    element("summary", summary);
    content.run();
  }

  @Override
  public String toString() {
    return out.toString();
  }
}
