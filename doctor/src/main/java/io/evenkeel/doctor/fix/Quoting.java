package io.evenkeel.doctor.fix;

import static java.util.stream.Collectors.joining;

import java.util.function.IntPredicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Keeps names and values from a log from being read as code. */
public final class Quoting {
  /** Spark expands variables and ends hints even inside quotes, and terminals obey controls. */
  private static final Pattern UNQUOTABLE = Pattern.compile("\\$\\{|\\*/|/\\*|[\\p{C};\\\\]");

  private Quoting() {}

  /** A name as an SQL identifier, or a hole if no quotes can make it safe to paste. */
  public static String name(String name) {
    if (name.matches("[A-Za-z_]\\w*")) {
      return name;
    }
    return isQuotable(name) ? "`" + name.replace("`", "``") + "`" : "<name>";
  }

  public static boolean isQuotable(String name) {
    return !name.isEmpty() && !UNQUOTABLE.matcher(name).find();
  }

  public static String dottedName(String name) {
    return Stream.of(name.split("\\.", -1)).map(Quoting::name).collect(joining("."));
  }

  public static String sqlString(String value) {
    return escaped(
        value, '\'', c -> Character.isLetterOrDigit(c) || " -_.:@/=,()`".indexOf(c) >= 0);
  }

  /** One word of a POSIX shell's command line. */
  public static String shellWord(String word) {
    return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  static String pythonString(String value) {
    return escaped(value, '"', c -> c != '"' && c != '\\' && !Character.isISOControl(c));
  }

  /** Both languages read four hexadecimal digits after a backslash and a u. */
  private static String escaped(String value, char quote, IntPredicate isHarmless) {
    StringBuilder text = new StringBuilder().append(quote);
    value
        .chars()
        .forEach(
            c -> text.append(isHarmless.test(c) ? Character.toString(c) : "\\u%04x".formatted(c)));
    return text.append(quote).toString();
  }
}
