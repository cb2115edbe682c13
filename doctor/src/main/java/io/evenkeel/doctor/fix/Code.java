package io.evenkeel.doctor.fix;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Lays out SQL statements as a script, or as the PySpark that runs them. */
public final class Code {
  private Code() {}

  public static String sql(List<String> statements) {
    return statements.stream().map(statement -> statement + ";").collect(joining("\n"));
  }

  static String python(List<String> statements) {
    return statements.stream().map(Code::python).collect(joining("\n"));
  }

  static String python(String statement) {
    String lines =
        statement
            .lines()
            .map(Quoting::pythonString)
            .map(quoted -> quoted.substring(1, quoted.length() - 1))
            .collect(joining("\n"));
    return "spark.sql(%1$s%2$s%1$s)".formatted(lines.contains("\n") ? "\"\"\"" : "\"", lines);
  }
}
