package io.evenkeel.doctor.fix;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.doctor.plan.Column;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionSqlTest {
  private final ExpressionSql expressions =
      new ExpressionSql()
          .with(
              "l",
              List.of(
                  new Column("a", 1, "bigint"),
                  new Column("s", 2, "string"),
                  new Column("my `col", 3, "int"),
                  new Column("${x}", 4, "int")))
          .with("r", List.of(new Column("a", 5, "bigint"), new Column("day", 6, "date")));

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "(a#1L < (a#5L + 10))|(l.a < (r.a + 10))",
        "((5 * a#1L) >= -2.5)|((5 * l.a) >= -2.5)",
        "isnotnull(s#2)|isnotnull(l.s)",
        "cast(my `col#3 as bigint)|cast(l.`my ``col` as bigint)",
        "NOT (lower(s#2) = s#2)|NOT (lower(l.s) = l.s)",
        "${x}#4|l.<name>"
      })
  void whatIsCertainBecomesSql(String printed, String sql) {
    assertThat(expressions.of(printed)).contains(sql);
  }

  /** Each of these holds a string or a date that has lost its quotes, or an unknown column. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "(s#2 = 5)",
        "(s#2 = US)",
        "(s#2 = )",
        "(s#2 = @)",
        "(s#2 = +)",
        "(s#2 = s)",
        "coalesce(s#2, )",
        "(day#6 > 2024-01-01)",
        "(a#9L = 1)",
        "(s#2 = x); DROP TABLE t)",
        "(cast(a#1L as string) = 5)"
      })
  void whatIsNotIsRefused(String printed) {
    assertThat(expressions.of(printed)).isEmpty();
  }
}
