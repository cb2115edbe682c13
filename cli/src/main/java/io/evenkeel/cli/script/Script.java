package io.evenkeel.cli.script;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.input.TextFiles;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.misc.Interval;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;

/** The statements of a SQL file. */
public record Script(List<Statement> statements) {
  public static Script read(Path file) {
    Script script;
    try (Reader in = TextFiles.open(file)) {
      script = parse(file.toString(), IOUtils.toString(in));
    } catch (IOException | IllegalArgumentException e) {
      throw new UserError(file.toString(), e);
    }
    if (script.statements().isEmpty()) {
      throw new UserError(file + " has no statement");
    }
    return script;
  }

  public static Script parse(String file, String sql) {
    List<Statement> statements = new ArrayList<>();
    List<Token> tokens = SqlTokens.of(sql);
    int start = 0;
    for (int i = 0; i <= tokens.size(); i++) {
      if (i == tokens.size() || tokens.get(i).getType() == SqlBaseLexer.SEMICOLON) {
        if (i > start) {
          statements.add(statement(file, tokens.subList(start, i)));
        }
        start = i + 1;
      }
    }
    return new Script(statements);
  }

  /** Finds a typo in the last statement before the first has run for an hour. */
  public void checkSyntax(SparkSession session) {
    for (Statement statement : statements) {
      // A variable has its value only once the statements before it have run.
      if (!statement.text().contains("${")) {
        try {
          session.sessionState().sqlParser().parsePlan(statement.inPosition());
        } catch (ParseException e) {
          throw new UserError(statement.place(), e);
        }
      }
    }
  }

  private static Statement statement(String file, List<Token> tokens) {
    Token first = tokens.get(0);
    Token last = tokens.get(tokens.size() - 1);
    String text =
        first.getInputStream().getText(Interval.of(first.getStartIndex(), last.getStopIndex()));
    return new Statement(
        file, first.getLine(), first.getCharPositionInLine(), text, StatementKind.of(tokens));
  }
}
