package io.evenkeel.cli.script;

import java.util.List;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;

/** Spark's lexer, so that quotes and comments mean here what they mean to Spark. */
public final class SqlTokens {
  private SqlTokens() {}

  /** The tokens of {@code sql}, without white space and comments. */
  public static List<Token> of(String sql) {
    SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(sql)));
    lexer.removeErrorListeners();
    List<Token> tokens =
        lexer.getAllTokens().stream()
            .filter(token -> token.getChannel() == Token.DEFAULT_CHANNEL)
            .map(Token.class::cast)
            .toList();
    if (lexer.has_unclosed_bracketed_comment) {
      throw new IllegalArgumentException("a comment opens with /* and never closes");
    }
    return tokens;
  }
}
