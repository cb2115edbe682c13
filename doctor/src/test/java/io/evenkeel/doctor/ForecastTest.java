package io.evenkeel.doctor;

import static io.evenkeel.doctor.FakeLog.MB;
import static io.evenkeel.doctor.FakeLog.object;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.doctor.diagnosis.Forecast;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What Evenkeel would do with a hot key in and below a window. */
class ForecastTest {
  private static final String RUNNING = "RowFrame, unboundedpreceding$(), currentrow$()";
  private static final String RANKING = window("rank(note#2)", RUNNING);

  private final FakeLog log = FakeLog.skewed(20 * MB, 2000 * MB);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          row_number()                      | RowFrame, unboundedpreceding$(), currentrow$()   | SKEW_SPLIT
          max(abs(x#5))                     | RangeFrame, unboundedpreceding$(), currentrow$() | SKEW_SPLIT
          lag(x#5, -10000, null)            | RowFrame, -10000, -10000                         | SKEW_SPLIT
          nth_value(x#5, 1, false)          | RowFrame, currentrow$(), 3                       | SKEW_SPLIT
          nth_value(x#5, 2, false)          | RowFrame, currentrow$(), 3                       | SKEW_KEPT_FOR_PARENT
          lead(x#5, 10001, null)            | RowFrame, 10001, 10001                           | SKEW_KEPT_FOR_PARENT
          collect_list(x#5, 0, 0)           | RowFrame, -1, 1                                  | SKEW_KEPT_FOR_PARENT
          try_sum(x#5)                      | RowFrame, -1, 1                                  | SKEW_KEPT_FOR_PARENT
          sum(x#5) FILTER (WHERE (x#5 > 0)) | RowFrame, -1, 1                                  | SKEW_KEPT_FOR_PARENT
          sum(x#5)                          | RangeFrame, -5, currentrow$()                    | SKEW_KEPT_FOR_PARENT
          sum(x#5)                          | RowFrame, currentrow$(), unboundedfollowing$()   | SKEW_KEPT_FOR_PARENT
          """)
  void aJoinIsSplitOnlyBelowACoveredWindow(String call, String frame, String reason)
      throws IOException {
    assertThat(reasonBelow(window(call, frame))).isEqualTo(reason);
  }

  @Test
  void aFilterOnTheRankKeepsTheJoinWhole() throws IOException {
    assertThat(reasonBelow("WindowGroupLimit [user_id#1L], 10, Final", RANKING))
        .isEqualTo("SKEW_KEPT_FOR_PARENT");
  }

  @Test
  void aLimitAboveTheWindowKeepsTheJoinWhole() throws IOException {
    assertThat(reasonBelow(RANKING, "CollectLimit 5")).isEqualTo("SKEW_KEPT_FOR_PARENT");
  }

  @Test
  void aWindowInALaterStageDoesNotMatter() throws IOException {
    assertThat(
            reasonBelow(
                "WindowGroupLimit [note#2], 10, Partial",
                "Exchange hashpartitioning(note#2, 50)",
                window("stddev(x#5)", RUNNING)))
        .isEqualTo("SKEW_SPLIT");
  }

  @ParameterizedTest
  @CsvSource({"window, SKEW_KEPT_FOR_PARENT", "skewSplit, SKEW_SWITCHED_OFF"})
  void theJobsOwnSwitchesHold(String feature, String reason) throws IOException {
    log.settings.put("spark.evenkeel." + feature + ".enabled", "false");

    assertThat(reasonBelow(RANKING)).isEqualTo(reason);
  }

  @Test
  void aSkewedWindowShowsItsDecision() throws IOException {
    log.operator = "EvenkeelWindow";
    log.decisions.add(
        object(
            "Event",
            "io.evenkeel.spark.report.JoinDecisionEvent",
            "executionId",
            0,
            "operator",
            "EvenkeelWindow",
            "joinType",
            "Window",
            "keys",
            "[user_id]",
            "reason",
            "SKEW_KEPT_FOR_RETRY"));
    // A plan's subquery is no input, which leaves the operator with one.
    String text =
        log.text()
            .replace("\"Sort\",\"simpleString\":\"Sort [id", "\"Subquery\",\"simpleString\":\"[id");
    Forecast forecast = FakeLog.diagnose(text).cases().get(0).operator().evenkeel();

    assertThat(forecast.reason()).isEqualTo("SKEW_KEPT_FOR_RETRY");
    assertThat(forecast.isLogged()).isTrue();
  }

  private String reasonBelow(String... operators) throws IOException {
    log.above.addAll(List.of(operators));
    return log.diagnose().queries().get(0).joins().get(0).evenkeel().reason();
  }

  private static String window(String call, String frame) {
    return "Window [%s windowspecdefinition(user_id#1L, note#2 ASC NULLS FIRST, specifiedwindowframe(%s)) AS w#9], [user_id#1L]"
        .formatted(call, frame);
  }
}
