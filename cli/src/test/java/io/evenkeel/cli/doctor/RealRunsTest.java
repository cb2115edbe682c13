package io.evenkeel.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.SparkSettings;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Small runs of stock Spark, one for each cause. Times this short say nothing, so none is used. */
@Tag("slow")
class RealRunsTest {
  private static final long ROWS = 160_000;
  private static final Tolerance NONE = new Tolerance(0, 0);

  private static Clinic clinic;

  @BeforeAll
  static void start() {
    // Tasks of half the rows then spill, without a Spark of their own that is short of memory.
    clinic = new Clinic(Map.of("spark.shuffle.spill.numElementsForceSpillThreshold", "70000"));
    clinic.createTables(ROWS, 1, Ailment.all(ROWS));
  }

  @AfterAll
  static void stop() {
    clinic.close();
  }

  @TestFactory
  Stream<DynamicTest> eachCauseGetsItsCodeAndItsFixKeepsTheRows() throws IOException {
    Map<Ailment, Clinic.Visit> visits = new LinkedHashMap<>();
    Stream.concat(Ailment.all(ROWS).stream(), Stream.of(Ailment.spill()))
        .forEach(ailment -> visits.put(ailment, clinic.run(ailment)));
    Function<Clinic.Visit, QueryReport> reports = clinic.diagnose(NONE);
    return visits.entrySet().stream()
        .map(visit ->
            DynamicTest.dynamicTest(
                visit.getKey().name(),
                () -> check(visit.getKey(), visit.getValue(), reports.apply(visit.getValue()))));
  }

  /** Beside the plain join, shapes in which a few tasks read everything without being skewed. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT url, name FROM %s",
        "SELECT url FROM %s UNION ALL SELECT string(id) FROM range(0, 100, 1, 20)",
        "SELECT url, name FROM %s LIMIT 5"
      })
  void anEvenJoinGetsNoFinding(String query) throws IOException {
    assertThat(causesOf(query)).isEmpty();
  }

  @Test
  void skewIsBlamedOnABroadcastJoinOnlyIfItReadsTheShuffleItself() throws IOException {
    String toShops = " JOIN (SELECT /*+ BROADCAST */ * FROM shops) ON shop = shop_id";

    assertThat(
            causesOf(
                "SELECT url, label FROM (SELECT /*+ REPARTITION(hot_user) */ * FROM events)"
                    + toShops))
        .containsExactly(Cause.PLAN_SHAPE);
    assertThat(
            causesOf(
                "SELECT url, label FROM events LEFT JOIN users ON hot_user = user_id" + toShops))
        .containsExactly(Cause.BELOW_THRESHOLD);
  }

  @Test
  void aCoalesceIsNotMistakenForSkew() throws IOException {
    assertThat(causesOf("SELECT /*+ COALESCE(1) */ url, name FROM %s"))
        .containsExactly(Cause.FEW_TASKS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          row_number() OVER w, lag(url, 2) OVER w, first(url) OVER w            | ''
          sum(CAST(shop AS DECIMAL(5, 2))) OVER (w ROWS 10000 PRECEDING)        | ''
          max(url) OVER (PARTITION BY hot_user)                                 | ''
          rank() OVER w, stddev(shop) OVER w                                    | WINDOW_FUNCTION
          nth_value(url, 2) OVER w                                              | WINDOW_FUNCTION
          sum(shop) OVER (w RANGE 5 PRECEDING)                                  | WINDOW_FRAME
          lead(url, 10001) OVER w                                               | WINDOW_FRAME
          """)
  void theForecastReadsAWindowAsSparkPrintsIt(String functions, String refusal) throws IOException {
    String order = "PARTITION BY hot_user ORDER BY event_id";
    Clinic.Visit visit =
        clinic.collect(
            "SELECT %s FROM events WHERE event_id < 5000 WINDOW w AS (%s)"
                .formatted(functions.replace("(w ", "(" + order + " "), order),
            Map.of(SparkSettings.COALESCE, "false", SparkSettings.PARTITIONS, "8"));

    assertThat(clinic.diagnose(NONE).apply(visit).operators())
        .extracting(window -> window.evenkeel().reason())
        .containsExactly(refusal);
  }

  private static List<Cause> causesOf(String query) throws IOException {
    Clinic.Visit visit =
        clinic.collect(
            query.formatted(Ailment.healthy().from()),
            Map.of(SparkSettings.COALESCE, "false", SparkSettings.PARTITIONS, "8"));
    QueryReport report = clinic.diagnose(NONE).apply(visit);
    assertThat(report.joins()).isNotEmpty();
    // A busy machine can hold any task up.
    Set<Cause> ofTiming = Set.of(Cause.CANNOT_TELL, Cause.GARBAGE_COLLECTION);
    return report.findings().stream()
        .map(Finding::cause)
        .filter(cause -> !ofTiming.contains(cause))
        .toList();
  }

  private static void check(Ailment ailment, Clinic.Visit visit, QueryReport report) {
    assertThat(report.findings())
        .as("%s", ailment)
        .extracting(Finding::cause)
        .contains(ailment.cause());
    Finding finding =
        report.findings().stream()
            .filter(found -> found.cause() == ailment.cause())
            .findFirst()
            .orElseThrow();
    finding.fixes().stream()
        .filter(fix -> !fix.sql().contains("<the "))
        .findFirst()
        .ifPresent(fix ->
            assertThat(clinic.run(ailment, fix).rows())
                .as("%s: %s", ailment, fix.sql())
                .isEqualTo(visit.rows()));
  }
}
