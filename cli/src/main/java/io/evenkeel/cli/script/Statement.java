package io.evenkeel.cli.script;

import io.evenkeel.cli.console.UserError;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/**
 * One statement of a script, without its semicolon.
 *
 * @param line where it starts in {@code file}, counted from 1
 * @param column where it starts in that line, counted from 0
 */
public record Statement(String file, int line, int column, String text, StatementKind kind) {
  public String place() {
    return file + ":" + line;
  }

  /** Plans a query, or executes any other statement. */
  public Dataset<Row> submit(SparkSession session) {
    return session.sql(inPosition());
  }

  /** Reports any failure of {@code work} as this statement's. */
  public void blame(Runnable work) {
    try {
      work.run();
    } catch (Exception e) { // Scala throws checked exceptions that Java cannot see.
      throw new UserError(place(), e);
    }
  }

  /** Indented so that the positions in Spark's messages are those in the file. */
  String inPosition() {
    return "\n".repeat(line - 1) + " ".repeat(column) + text;
  }
}
