package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.window.EvenkeelWindow;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows so large that batches and buffers end by their bytes and not by their row count. */
class LargeRowsTest extends SqlTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "lag(payload, 500) OVER w, lead(payload, 400, 'none') IGNORE NULLS OVER w",
        "max(payload) OVER (ORDER BY id ROWS 300 PRECEDING), sum(id) OVER w, rank() OVER w",
        "lag(id, 500) OVER (ORDER BY payload, id), count(payload) OVER (ORDER BY payload, id)"
      })
  void computesAWindowWhoseOffsetsSpanMoreThanItsBuffers(String functions) {
    set("spark.evenkeel.skewSplit.enabled", false);
    view(
        "documents",
        "SELECT id, IF(id % 9 = 0, NULL, repeat(md5(string(id DIV 2)), 400)) AS payload FROM range(0, 2000, 1, 2)");
    Run run =
        sameAsStock(
            "SELECT hash(*) FROM (SELECT *, %s FROM documents WINDOW w AS (ORDER BY id))"
                .formatted(functions));
    assertThat(run.metric(EvenkeelWindow.class, "spillSize")).isPositive();
  }

  @ParameterizedTest
  @CsvSource({"2000, 8, 100", "60000, 2, 6", "100000, 1, 1"})
  void splitsAWindowOnlyAsFarAsItsLargestRowsAllow(
      int payloadBytes, long minTaskCount, long maxTaskCount) {
    view(
        "documents",
        "SELECT id, IF(id BETWEEN 5000 AND 5099, repeat(md5(string(id)), %d), 'x') AS payload FROM range(0, 10000, 1, 8)"
            .formatted(payloadBytes / 32));
    Run run =
        sameAsStock(
                "SELECT id, hash(lag(payload, 50) OVER w), sum(id / 7D) OVER w FROM documents WINDOW w AS (ORDER BY id)")
            .hasReasons(Reason.WINDOW_CUT);
    assertThat(run.joinTaskLoads().stream().filter(load -> load > 0).count())
        .isBetween(minTaskCount, maxTaskCount);
  }

  @ParameterizedTest
  @ValueSource(strings = {"FALLBACK", "NO_CODEGEN"})
  void splitsABatchWhoseJoinKeysAreFarLargerThanItsRows(String codegenMode) {
    set("spark.sql.codegen.factoryMode", codegenMode);
    parquetView(
        "names", "SELECT id, nullif(string(id % 700), '5') AS name FROM range(0, 1000, 1, 1)");
    sameAsStock(
            "SELECT l.id, r.id FROM names l JOIN names r ON l.name || repeat('x', 3000) = r.name || repeat('x', 3000)")
        .ranOnOurJoin();
  }

  @Test
  void splitsABatchWhoseWindowArgumentsAreFarLargerThanItsRows() {
    Run run =
        sameAsStock(
            "SELECT id, hash(lag(repeat('x', 5000)) OVER (ORDER BY id)) FROM range(0, 1000, 1, 2)");
    assertThat(run.nodes(EvenkeelWindow.class)).hasSize(1);
  }

  @Test
  void splitsAScanOfManyLongColumns() {
    String columns =
        IntStream.range(0, 12)
            .mapToObj(i ->
                "IF(id %% 13 = %1$d, NULL, repeat(string(id %% 10), 800)) AS c%1$d".formatted(i))
            .collect(Collectors.joining(", "));
    parquetView("wide", "SELECT id, %s FROM range(0, 1500, 1, 1)".formatted(columns));
    sameAsStock("SELECT hash(wide.*, r.id) FROM wide FULL JOIN range(1000) r ON wide.id = r.id")
        .ranOnOurJoin();
  }
}
