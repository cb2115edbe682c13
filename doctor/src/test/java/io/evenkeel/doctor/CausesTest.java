package io.evenkeel.doctor;

import static io.evenkeel.doctor.FakeLog.MB;
import static io.evenkeel.doctor.FakeLog.object;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Check;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.report.Wording;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Cases at the sizes of a cluster. The command line's tests have a real run for each cause. */
class CausesTest {
  @Test
  void anEvenJoinGetsNoFinding() throws IOException {
    Diagnosis diagnosis = new FakeLog(200, 100 * MB, 20 * MB).diagnose();

    assertThat(diagnosis.verdict()).isEqualTo("No findings. Examined 1 join in 1 query.");
    assertThat(diagnosis.cases().get(0).operator().evenkeel().reason()).isEqualTo("HASH_JOIN");
  }

  @Test
  void aPartitionUnder256MbNeedsALowerThreshold() throws IOException {
    Finding finding = only(FakeLog.skewed(20 * MB, 150 * MB), Cause.BELOW_THRESHOLD);

    assertThat(failedChecks(finding))
        .containsExactly("150 MB is not over the threshold of 256 MB.");
    assertThat(finding.fixes().get(0).sql()).isEqualTo("SET " + SparkSettings.THRESHOLD + "=64MB;");
    // 7.75 s become three pieces of 2.6 s, of which two wait 1.25 s for a slot.
    assertThat(finding.gain().orElseThrow().contains(4000)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {300, 400})
  void aPartitionUnderFiveMediansNeedsALowerFactor(int megabytes) throws IOException {
    Finding finding = only(FakeLog.skewed(100 * MB, megabytes * MB), Cause.BELOW_FACTOR);

    assertThat(failedChecks(finding))
        .containsExactly(
            megabytes + " MB is not over 500 MB, which is 5 times the median partition of 100 MB.");
    assertThat(finding.fixes().get(0).sql()).isEqualTo("SET " + SparkSettings.FACTOR + "=2;");
  }

  @Test
  void aSplitIsReportedButNeedsNoAction() throws IOException {
    FakeLog log = new FakeLog(200 + 79, 150 * MB, 40 * MB);
    log.pieces = 80;
    Finding finding = only(log, Cause.ALREADY_SPLIT);

    assertThat(finding.evidence())
        .contains("into 80 pieces", "Each piece reads the right side's 40 MB again");
    assertThat(log.diagnose().problems()).isEmpty();
  }

  @Test
  void aSessionsSettingsAreTheOnesChecked() throws IOException {
    FakeLog log = FakeLog.skewed(20 * MB, 600 * MB);
    log.settings.put(SparkSettings.THRESHOLD, "1g");

    assertThat(only(log, Cause.BELOW_THRESHOLD).figures())
        .containsEntry("thresholdBytes", 1024 * MB);
  }

  @Test
  void aFixClearsEveryCheckThatFailed() throws IOException {
    FakeLog log = FakeLog.skewed(60 * MB, 200 * MB);
    log.version = "3.0.1";
    log.adaptive = false;

    assertThat(only(log, Cause.AQE_OFF).fixes().get(0).sql())
        .contains(SparkSettings.AQE + "=true", SparkSettings.THRESHOLD, SparkSettings.FACTOR);
  }

  @Test
  void aPlaceholderKeyGetsABroadcastIfTheDimensionFitsAndElseSalt() throws IOException {
    FakeLog log = FakeLog.skewed(20 * MB, 150 * MB);
    assertThat(only(log, Cause.BELOW_THRESHOLD).fixes().get(1).sql())
        .contains("join_salt", "HAVING count(*) >")
        .doesNotContain("<the", "rand(");

    log.tasks.forEach(task -> task.rightBytes = MB / 10);
    assertThat(only(log, Cause.BELOW_THRESHOLD).fixes())
        .extracting(Fix::sql)
        .hasSize(2)
        .contains("/*+ BROADCAST(users) */");
  }

  @ParameterizedTest
  @CsvSource({
    "FullOuter, neither side",
    "RightOuter, only the right side",
    "ExistenceJoin(exists#9), neither side"
  })
  void aForbiddenSideIsBlamedOnTheJoinTypeAndEvenkeelWouldSplitIt(String type, String allowed)
      throws IOException {
    FakeLog log = FakeLog.skewed(20 * MB, 2000 * MB);
    log.joinType = type;

    assertThat(failedChecks(only(log, Cause.JOIN_TYPE)))
        .singleElement()
        .asString()
        .contains(allowed);
    assertThat(log.diagnose().cases().get(0).operator().evenkeel().reason())
        .isEqualTo("SKEW_SPLIT");
  }

  @Test
  void saltingKeepsAKeyWhoseNameHoldsAnOperator() throws IOException {
    FakeLog log = FakeLog.skewed(20 * MB, 150 * MB);
    log.key = "R AND D";

    assertThat(only(log, Cause.BELOW_THRESHOLD).fixes().get(1).sql())
        .contains("t.`R AND D` AS key_1");
  }

  @Test
  void skewThatPassesEveryCheckCannotBeTold() throws IOException {
    assertThat(only(FakeLog.skewed(20 * MB, 2000 * MB), Cause.CANNOT_TELL).evidence())
        .contains("one map task");
  }

  @Test
  void skewThatFewSlotsHideIsStillReported() throws IOException {
    FakeLog log = FakeLog.skewed(10 * MB, 200 * MB);
    log.slots = 2;
    Finding finding = only(log, Cause.BELOW_THRESHOLD);

    assertThat(finding.lostMillis()).isLessThan(1000);
    assertThat(finding.evidence()).endsWith("With more than 2 slots, up to 9.5 s would be lost.");
  }

  @Test
  void anExplosionMayBeADataError() throws IOException {
    FakeLog log = new FakeLog(50, 5 * MB, 5 * MB);
    log.joinType = "Inner";
    log.tasks.get(7).extraRows = 1_000_000_000;
    log.tasks.get(7).extraMillis = 100_000;

    assertThat(only(log, Cause.EXPLOSION).evidence()).contains("data error");
    assertThat(log.diagnose().cases().get(0).operator().evenkeel().reason())
        .isEqualTo("SKEW_SPLIT");
  }

  @Test
  void oneRowToManyIsAFaultOnlyWhenTheOtherSideIsTheSmaller() throws IOException {
    FakeLog lookup = new FakeLog(50, 20 * MB, 5 * MB);
    lookup.tasks.get(0).extraRows = 500;
    only(lookup, Cause.DUPLICATE_KEYS);

    FakeLog orders = new FakeLog(50, 5 * MB, 20 * MB);
    orders.tasks.forEach(task -> task.extraRows = 300_000);
    assertThat(orders.diagnose().problems()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"'', still running", "TaskKilled, killed", "ExceptionFailure, failed"})
  void theSizeOfAnUnfinishedTaskIsWhatTheOthersLeft(String endReason, String state)
      throws IOException {
    FakeLog log = FakeLog.skewed(20 * MB, 150 * MB);
    log.tasks.get(0).endReason = endReason;
    Finding finding = only(log, Cause.BELOW_THRESHOLD);

    assertThat(finding.evidence()).contains(state, "inferred");
    assertThat(finding.figures()).containsEntry("hotBytes", 150 * MB);
  }

  @Test
  void aSlowTaskOfOrdinarySizeIsNotTheJoinsFault() throws IOException {
    FakeLog log = new FakeLog(200, 20 * MB, 5 * MB);
    log.tasks.get(120).extraMillis = 60_000;
    only(log, Cause.CANNOT_TELL);

    log.tasks.get(120).gcMillis = 50_000;
    only(log, Cause.GARBAGE_COLLECTION);

    log.tasks.get(120).gcMillis = 0;
    for (FakeLog.JoinTask task : log.tasks.subList(118, 124)) {
      task.extraMillis = 60_000;
      task.host = "b";
    }
    assertThat(only(log, Cause.SLOW_HOST).evidence()).contains("6 slow tasks ran on host b");
  }

  @Test
  void aShortDelayIsASlowHostOnlyAfterTheExecutorsFirstTasks() throws IOException {
    FakeLog log = new FakeLog(200, 20 * MB, 5 * MB);
    for (FakeLog.JoinTask task : log.tasks.subList(194, 200)) {
      task.extraMillis = 8000;
      task.host = "b";
    }
    assertThat(log.diagnose().problems()).isEmpty();

    log.tasks.get(0).host = "b";
    only(log, Cause.SLOW_HOST);
  }

  @Test
  void aSlowFirstWaveIsWarmUp() throws IOException {
    FakeLog log = new FakeLog(200, 20 * MB, 5 * MB);
    log.tasks.subList(0, log.slots).forEach(task -> task.extraMillis = 5000);

    assertThat(log.diagnose().problems()).isEmpty();
  }

  @Test
  void aDroppedHintIsFoundInTheTextOrTheLogicalPlan() throws IOException {
    FakeLog log = new FakeLog(50, 20 * MB, 5 * MB);
    log.description =
        "select /*+ broadcast(e) */ * from db.events AS e left join users u on e.user_id = u.id";
    assertThat(only(log, Cause.HINT_IGNORED).evidence()).contains("left side of a LeftOuter join");

    log.description = "count at Job.java:1";
    log.printedPlan =
        "== Optimized Logical Plan ==\nJoin LeftOuter, (user_id#1L = id#3L), leftHint=(strategy=broadcast)\n";
    only(log, Cause.HINT_IGNORED);
  }

  @Test
  void aQueryThatABroadcastEndedIsBlamedOnIt() throws IOException {
    FakeLog log = new FakeLog(50, 20 * MB, 5 * MB);
    log.error = "Cannot broadcast the table that is larger than 8.0 GiB: 9.1 GiB.";
    String text =
        log.text()
            .replace(
                "\"Sort\",\"simpleString\":\"Sort [id",
                "\"BroadcastExchange\",\"simpleString\":\"[id")
            .replaceAll(".*\"Stage ID\":2,.*\n", "");
    Finding finding = FakeLog.diagnose(text).problems().get(0);

    assertThat(finding.cause()).isEqualTo(Cause.OVERSIZED_BROADCAST);
    assertThat(finding.fixes().get(0).sql()).contains(SparkSettings.BROADCAST + "=-1");
  }

  @Test
  void aFileThatWasNotCutIsNotTheJoinsFault() throws IOException {
    FakeLog log = FakeLog.skewed(100 * MB, 3000 * MB);
    log.operator = "BroadcastHashJoin";
    String text =
        log.text()
            .replaceFirst("\"Exchange\"", "\"Project\"")
            .replace(
                "\"Sort\",\"simpleString\":\"Sort [id",
                "\"BroadcastExchange\",\"simpleString\":\"[id");

    assertThat(FakeLog.diagnose(text).problems())
        .extracting(Finding::cause)
        .containsExactly(Cause.UNEVEN_INPUT);
  }

  @Test
  void aNewerExtensionsDecisionIsReadLeniently() throws IOException {
    FakeLog log = new FakeLog(50, 20 * MB, 5 * MB);
    log.operator = "EvenkeelHashJoin";
    log.decisions.add(decision("NOT_YET_KNOWN", List.of()));
    OperatorReport join = log.diagnose().cases().get(0).operator();

    assertThat(join.evenkeel().text()).startsWith("NOT_YET_KNOWN.");
    assertThat(Wording.hotKeys(join.hotKeys()).rows())
        .containsExactly(
            List.of("key 1", "40%", "400", "2", "800"), List.of("NULL", "10%", "100", "0", "100"));
  }

  @Test
  void saltingTakesTheHotKeysFromTheLogWhereItHasThem() throws IOException {
    FakeLog log = FakeLog.skewed(20 * MB, 2000 * MB);
    log.operator = "EvenkeelHashJoin";
    log.decisions.add(decision("SKEW_KEPT_FOR_PARENT", List.of("it's ${x}")));

    assertThat(only(log, Cause.PLAN_SHAPE).fixes().get(0).sql())
        .contains(
            "VALUES (CAST('it\\u0027s \\u0024\\u007bx\\u007d' AS string)), (CAST(NULL AS string))")
        .doesNotContain("HAVING");
  }

  private static Map<String, Object> decision(String reason, List<String> values) {
    List<Object> keys =
        List.of(
            object(
                "values", values, "leftRows", 400, "rightRows", 2, "share", 0.4, "outputRows", 800),
            object("isNull", true, "leftRows", 100, "share", 0.1, "outputRows", 100));
    return object(
        "Event",
        "io.evenkeel.spark.report.JoinDecisionEvent",
        "executionId",
        0,
        "operator",
        "EvenkeelHashJoin",
        "joinType",
        "LeftOuter",
        "reason",
        reason,
        "future",
        object("a", List.of(1)),
        "hotKeys",
        keys,
        "keyTypes",
        List.of("string"));
  }

  private static Finding only(FakeLog log, Cause cause) throws IOException {
    List<Finding> findings = log.diagnose().queries().get(0).findings();
    assertThat(findings).extracting(Finding::cause).containsExactly(cause);
    findings
        .get(0)
        .gain()
        .ifPresent(gain -> assertThat(gain.highMillis()).isLessThanOrEqualTo(2 * gain.lowMillis()));
    return findings.get(0);
  }

  private static List<String> failedChecks(Finding finding) {
    return finding.checks().stream().filter(check -> !check.passed()).map(Check::detail).toList();
  }
}
