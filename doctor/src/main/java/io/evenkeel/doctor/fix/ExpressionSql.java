package io.evenkeel.doctor.fix;

import io.evenkeel.doctor.plan.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns a printed expression back into SQL, where that is certain. A plan prints strings and dates
 * without quotes, so only columns, operators, a few functions and numbers beside numbers pass.
 */
final class ExpressionSql {
  private static final Pattern ID = Pattern.compile("#(\\d{1,18})L?");
  private static final Pattern NUMBER =
      Pattern.compile("(?<![\\w(])-?\\d++(\\.\\d++)?(?![\\w.])|(?<=\\()\\d++(?= )");
  private static final char COLUMN = '@';
  private static final Pattern CAST_TYPE =
      Pattern.compile(" as ((tiny|small|big)?int|double|date|timestamp|decimal\\(\\d+,\\d+\\))\\)");
  private static final Pattern FUNCTION =
      Pattern.compile("\\b(cast|isnotnull|isnull|coalesce|lower|upper|abs)\\(");
  private static final Pattern OPERATOR = Pattern.compile(" (AND|OR|<=>|<=|>=|[-+*/%<>=]) |, ");

  /** Once all operators are one sign, each must have an operand on both sides. */
  private static final Pattern MALFORMED = Pattern.compile("[^@()+]|[(+][)+]|[@)][@(]|^[+)]|[+(]$");

  private final Map<Long, Column> columns = new HashMap<>();
  private final Map<Long, String> aliases = new HashMap<>();

  /** Lets expressions read those columns, under that alias. */
  ExpressionSql with(String alias, List<Column> newColumns) {
    for (Column column : newColumns) {
      columns.put(column.id(), column);
      aliases.put(column.id(), alias);
    }
    return this;
  }

  Optional<String> of(String printed) {
    StringBuilder sql = new StringBuilder();
    StringBuilder skeleton = new StringBuilder();
    boolean allNumbers = true;
    int done = 0;
    for (Matcher id = ID.matcher(printed); id.find(); done = id.end()) {
      Column column = columns.get(Long.parseLong(id.group(1)));
      String before = printed.substring(done, id.start());
      if (column == null || !before.endsWith(column.name()) || before.indexOf(COLUMN) == 0) {
        return Optional.empty();
      }
      String between = before.substring(0, before.length() - column.name().length());
      sql.append(between)
          .append(aliases.get(column.id()))
          .append('.')
          .append(Quoting.name(column.name()));
      skeleton.append(between.replace(COLUMN, '?')).append(COLUMN);
      allNumbers &= column.isExactNumber() || column.type().equals("double");
    }
    String rest = printed.substring(done);
    skeleton.append(rest.replace(COLUMN, '?'));
    return done > 0 && isCertain(skeleton.toString(), allNumbers)
        ? Optional.of(sql + rest)
        : Optional.empty();
  }

  private static boolean isCertain(String skeleton, boolean mayHaveNumbers) {
    String rest = CAST_TYPE.matcher(skeleton).replaceAll(")");
    rest = FUNCTION.matcher(rest).replaceAll("(").replace("NOT (", "(");
    if (mayHaveNumbers) {
      rest = NUMBER.matcher(rest).replaceAll(String.valueOf(COLUMN));
    }
    // A plus of the text's own has spaces round it, or else is part of a string.
    boolean hasBarePlus = rest.replace(" + ", "").contains("+");
    return !hasBarePlus && !MALFORMED.matcher(OPERATOR.matcher(rest).replaceAll("+")).find();
  }
}
