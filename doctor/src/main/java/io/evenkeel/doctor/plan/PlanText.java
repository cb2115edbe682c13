package io.evenkeel.doctor.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Takes apart the text in which Spark prints operators and expressions. */
public final class PlanText {
  /** A column is printed as its name, {@code #}, its id, and {@code L} if it is a BIGINT. */
  private static final Pattern COLUMN =
      Pattern.compile("(?<![\\p{L}\\p{N}_])([\\p{L}\\p{N}_]++)#(\\d{1,18})");

  private static final Pattern COLUMN_ID = Pattern.compile("#\\d++L?");

  /** Deeper than this, an expression is left whole, so that the work stays linear in its length. */
  private static final int MAX_OPERAND_DEPTH = 64;

  private PlanText() {}

  /** Cuts at each separator that is outside all brackets. */
  public static List<String> split(String text, String separator) {
    List<String> parts = new ArrayList<>();
    int depth = 0;
    int start = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '(' || c == '[') {
        depth++;
      } else if (c == ')' || c == ']') {
        depth--;
      } else if (depth == 0 && i >= start && text.startsWith(separator, i)) {
        parts.add(text.substring(start, i).strip());
        start = i + separator.length();
      }
    }
    if (!text.isBlank()) {
      parts.add(text.substring(start).strip());
    }
    return parts;
  }

  /** The items of the first list in square brackets. */
  public static List<String> firstList(String text) {
    return firstItems(text, '[');
  }

  /** The items in the first parentheses. */
  public static List<String> firstArguments(String text) {
    return firstItems(text, '(');
  }

  /** The operands of a chain of {@code AND} or {@code OR}, however it is bracketed. */
  public static List<String> operands(String expression, String operator) {
    List<String> operands = new ArrayList<>();
    addOperands(expression, " " + operator + " ", 0, operands);
    return operands;
  }

  public static String withoutParentheses(String expression) {
    return expression.startsWith("(") && closing(expression, 0) == expression.length() - 1
        ? expression.substring(1, expression.length() - 1)
        : expression;
  }

  public static List<String> columnNames(String text) {
    return COLUMN.matcher(text).results().map(column -> column.group(1)).distinct().toList();
  }

  public static Set<Long> columnIds(String text) {
    return COLUMN
        .matcher(text)
        .results()
        .map(column -> Long.parseLong(column.group(2)))
        .collect(Collectors.toSet());
  }

  /** As a person would write it. The ids also differ between runs. */
  public static String withoutIds(String text) {
    return COLUMN_ID.matcher(text).replaceAll("");
  }

  private static List<String> firstItems(String text, char bracket) {
    int start = text.indexOf(bracket);
    return start < 0 ? List.of() : split(text.substring(start + 1, closing(text, start)), ",");
  }

  private static void addOperands(String text, String separator, int depth, List<String> operands) {
    List<String> parts = split(withoutParentheses(text), separator);
    if (parts.size() > 1 && depth < MAX_OPERAND_DEPTH) {
      parts.forEach(part -> addOperands(part, separator, depth + 1, operands));
    } else if (!text.isEmpty()) {
      operands.add(text);
    }
  }

  /** The index of the bracket that closes the one at {@code open}, or else the text's length. */
  private static int closing(String text, int open) {
    int depth = 0;
    for (int i = open; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c == '(' || c == '[') {
        depth++;
      } else if ((c == ')' || c == ']') && --depth == 0) {
        return i;
      }
    }
    return text.length();
  }
}
