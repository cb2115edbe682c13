package io.evenkeel.cli.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScriptTest {
  @Test
  void splitsOnlyAtSemicolonsOutsideQuotesAndComments() {
    String sql =
        """
        -- it's; a comment
        select '😀;\\';', `a;b`, r'\\';;
        /* one; /* nested; */ comment; */ SELECT /*+ REPARTITION(2) */ ";" -- last;
        """;

    assertThat(Script.parse("job.sql", sql).statements())
        .extracting(Statement::line, Statement::text)
        .containsExactly(
            tuple(2, "select '😀;\\';', `a;b`, r'\\'"),
            tuple(3, "SELECT /*+ REPARTITION(2) */ \";\""));
  }

  @Test
  void anOpenCommentDoesNotSwallowTheRest() {
    assertThatThrownBy(() -> Script.parse("job.sql", "SELECT 1; /* SELECT 2;"))
        .hasMessageContaining("never closes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          with t AS (SELECT 1) SELECT 1 AS update FROM t            | QUERY
          (SELECT 1) UNION (SELECT 2)                               | QUERY
          WITH t AS (SELECT 1) INSERT INTO IDENTIFIER('u') TABLE t  | WRITE
          FROM t insert OVERWRITE DIRECTORY 'd' SELECT *            | WRITE
          CREATE VIEW v AS SELECT 1                                 | WRITE
          CACHE TABLE t                                             | WRITE
          EXECUTE IMMEDIATE 'DROP TABLE t'                          | WRITE
          create or replace temp view v AS SELECT 1                 | SESSION
          USE default                                               | SESSION
          EXPLAIN INSERT INTO t SELECT 1                            | INSPECTION
          """)
  void tellsWhatAStatementDoes(String sql, StatementKind kind) {
    assertThat(Script.parse("job.sql", sql).statements().get(0).kind()).isEqualTo(kind);
  }
}
