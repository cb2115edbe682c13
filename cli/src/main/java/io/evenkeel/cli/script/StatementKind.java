package io.evenkeel.cli.script;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.antlr.v4.runtime.Token;

/**
 * What a statement does, judged by its keywords. A parsed plan would not do: it hides the command
 * behind {@code IDENTIFIER(...)}, and a statement with variables has none until those before it
 * ran.
 */
public enum StatementKind {
  QUERY,
  /** Returns rows about the catalog or a plan. */
  INSPECTION,
  /** Changes only the session: settings, variables, temporary views and functions. */
  SESSION,
  /** Anything that is not known to leave stored data alone. */
  WRITE;

  private static final Set<String> QUERY_STARTS =
      Set.of("SELECT", "WITH", "FROM", "VALUES", "TABLE", "(");
  private static final Set<String> INSPECTION_STARTS =
      Set.of("EXPLAIN", "SHOW", "DESCRIBE", "DESC");
  private static final Set<String> CHANGES = Set.of("INSERT", "UPDATE", "DELETE", "MERGE");

  /** The catalog starts empty, so a view that can be dropped is one that the script made. */
  private static final Pattern SESSION_START =
      Pattern.compile(
          "(SET|RESET|USE|DECLARE|CREATE (OR REPLACE )?(GLOBAL )?TEMP(ORARY)? (VIEW|FUNCTION)"
              + "|DROP (VIEW|TEMP(ORARY)?))( .*)?",
          Pattern.DOTALL);

  static StatementKind of(List<Token> tokens) {
    List<String> words =
        tokens.stream().map(token -> token.getText().toUpperCase(Locale.ROOT)).toList();
    if (QUERY_STARTS.contains(words.get(0))) {
      return changesBeforeSelecting(words) ? WRITE : QUERY;
    }
    if (INSPECTION_STARTS.contains(words.get(0))) {
      return INSPECTION;
    }
    String start = words.stream().limit(6).collect(Collectors.joining(" "));
    return SESSION_START.matcher(start).matches() ? SESSION : WRITE;
  }

  public boolean returnsRows() {
    return this == QUERY || this == INSPECTION;
  }

  /** Finds the verb of {@code WITH t AS (...) INSERT ...} and {@code FROM t INSERT ...}. */
  private static boolean changesBeforeSelecting(List<String> words) {
    int depth = 0;
    for (String word : words) {
      if (word.equals("(")) {
        depth++;
      } else if (word.equals(")")) {
        depth--;
      } else if (depth == 0 && word.equals("SELECT")) {
        return false;
      } else if (depth == 0 && CHANGES.contains(word)) {
        return true;
      }
    }
    return false;
  }
}
