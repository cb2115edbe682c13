package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.core.decision.HotKey;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.core.settings.Setting;
import io.evenkeel.spark.report.JoinDecisionEvent;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import io.evenkeel.testing.Warnings;
import java.util.List;
import org.apache.spark.sql.execution.ExplainMode;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.JsonProtocol;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DecisionsTest extends SqlTest {
  private static final String JOIN = "SELECT * FROM l JOIN r ON l.k = r.k";

  /** An event of format version 1, as it stands in users' logs. */
  private static final String STORED_EVENT =
      "{\"Event\":\"io.evenkeel.spark.report.JoinDecisionEvent\",\"version\":1,\"executionId\":3,\"mode\":\"ON\","
          + "\"operator\":\"EvenkeelHashJoin\",\"joinType\":\"Inner\",\"keys\":\"[k] = [k]\",\"reason\":\"SKEW_SPLIT\",\"hintReason\":\"\",\"savings\":[],"
          + "\"skewedPartitions\":1,\"splits\":8,\"copiedRows\":210,\"hotKeys\":[{\"isNull\":false,\"values\":[\"7\"],"
          + "\"leftRows\":900,\"rightRows\":2,\"share\":0.5,\"outputRows\":1800}],\"keyTypes\":[\"int\"]}";

  @BeforeEach
  void createViews() {
    view(
        "l",
        "SELECT IF(id % 5 < 3, 7, id % 1100) AS k, xxhash64(id) AS a FROM range(0, 20000, 1, 8)");
    view("r", "SELECT id AS k, id * 3 AS b FROM range(0, 1000, 1, 4)");
  }

  @Test
  void aDecisionIsInThePlanAndOnTheListenerBus() {
    Run run = sameAsStock(JOIN);
    assertThat(run.plan().toString())
        .containsPattern("EvenkeelHashJoin\\(skew=true\\) .* Inner, reason=SKEW_SPLIT");
    assertThat(run.events())
        .singleElement()
        .satisfies(event -> {
          assertThat(List.of(event.operator(), event.joinType(), event.keys(), event.reason()))
              .containsExactly("EvenkeelHashJoin", "Inner", "[k] = [k]", "SKEW_SPLIT");
          assertThat(event.executionId()).isNotNegative();
          assertThat(event.splits()).isEqualTo(8);
        });
  }

  @Test
  void aStoredEventOpensAndIsWrittenTheSameWay() {
    JoinDecisionEvent event =
        new JoinDecisionEvent(
            1,
            3,
            "ON",
            "EvenkeelHashJoin",
            "Inner",
            "[k] = [k]",
            "SKEW_SPLIT",
            "",
            List.of(),
            1,
            8,
            210,
            List.of(new HotKey(false, List.of("7"), 900, 2, 0.5, 1800)),
            List.of("int"));
    assertThat(JsonProtocol.sparkEventFromJson(STORED_EVENT)).isEqualTo(event);
    assertThat(JsonProtocol.sparkEventToJsonString(event)).isEqualTo(STORED_EVENT);
  }

  @Test
  void anEventHasTheHotKeysSharesAndOutputButOnlyNullByName() {
    view(
        "l",
        "SELECT CASE WHEN id % 10 < 5 THEN 777777 WHEN id % 10 < 8 THEN NULL ELSE id END AS k, id AS a FROM range(0, 20000, 1, 8)");
    view("r", "SELECT IF(id < 3, 777777, id) AS k FROM range(0, 9000, 1, 4)");
    JoinDecisionEvent event =
        sameAsStock("SELECT * FROM l LEFT JOIN r ON l.k = r.k").events().get(0);

    assertThat(event.hotKeys()).hasSize(2);
    HotKey hot = event.hotKeys().get(0);
    assertThat(hot.share()).isBetween(0.45, 0.55);
    assertThat(hot.rightRows()).isEqualTo(3);
    assertThat(hot.outputRows()).isBetween(27_000L, 33_000L);
    assertThat(event.hotKeys().get(1)).isEqualTo(new HotKey(true, List.of(), 6000, 0, 0.3, 6000));
    assertThat(JsonProtocol.sparkEventToJsonString(event)).doesNotContain("777777");
  }

  @Test
  void aSideWithoutStatisticsLeavesAHotKeysOutputUnknown() {
    Run run = sameAsStock("SELECT * FROM l JOIN (SELECT b, max(k) FROM r GROUP BY b) ON l.k = b");

    assertThat(run.events().get(0).hotKeys())
        .singleElement()
        .satisfies(key -> assertThat(key.share()).isBetween(0.55, 0.65))
        .extracting(HotKey::rightRows, HotKey::outputRows)
        .containsOnly(HotKey.UNKNOWN_ROWS);
  }

  @Test
  void aJobMayOptInToKeyValues() {
    set(Setting.SHOW_KEYS.key(), true);
    JoinDecisionEvent event =
        sameAsStock("SELECT * FROM l JOIN r ON l.k = r.k AND concat('k', l.k) = concat('k', r.k)")
            .events()
            .get(0);

    assertThat(event.hotKeys())
        .singleElement()
        .extracting(HotKey::values)
        .isEqualTo(List.of("7", "k7"));
    assertThat(event.keyTypes()).containsExactly("bigint", "string");
  }

  @Test
  void aSessionCanQueryItsOwnDecisionsNewestFirst() {
    spark.sql("SELECT /*+ BROADCAST(r) */ * FROM l JOIN r ON l.k = r.k").collectAsList();
    spark.sql(JOIN).collectAsList();
    String query = "SELECT reason, keys, splits, size(hot_keys) FROM evenkeel_decisions()";

    assertThat(spark.sql(query).collectAsList())
        .map(Object::toString)
        .containsExactly("[SKEW_SPLIT,[k] = [k],8,1]", "[BROADCAST,[k] = [k],0,0]");
    assertThat(spark.newSession().sql(query).collectAsList()).isEmpty();
  }

  @Test
  void aJoinLeftToSparkSaysWhy() {
    keptBecause(Reason.BROADCAST, "SELECT /*+ BROADCAST(r) */ * FROM l JOIN r ON l.k = r.k");
    keptBecause(Reason.HINTED, "SELECT /*+ MERGE(r) */ * FROM l JOIN r ON l.k = r.k");
    keptBecause(
        Reason.ALL_PAIRS, "SELECT count(*) FROM range(9) x JOIN range(9) y ON x.id * y.id = 12");
    if (TestSpark.isAtLeast("4.0")) {
      keptBecause(Reason.SINGLE_ROW_JOIN, "SELECT (SELECT b FROM r WHERE r.k = l.k) FROM l");
    }
    keptBecause(
        Reason.FEW_PAIRS, "SELECT count(*) FROM range(90) x JOIN range(90) y ON x.id < y.id");
    set("spark.evenkeel.hashJoin.enabled", false);
    keptBecause(Reason.SWITCHED_OFF, JOIN);
    set("spark.sql.adaptive.enabled", false);
    set("spark.evenkeel.hashJoin.enabled", true);
    keptBecause(Reason.AQE_OFF, JOIN);
  }

  @Test
  void splittingHasASwitch() {
    spark.sql("SET spark.evenkeel.skewSplit.enabled=false");
    sameAsStock(JOIN).ranOnOurJoin().hasReasons(Reason.SKEW_SWITCHED_OFF);
  }

  @Test
  void offGivesSparksPlanAndRecordsNothing() {
    spark.sql("SET spark.evenkeel.mode=off");
    Run run = Run.of(spark.sql(JOIN));
    assertThat(explain(JOIN)).contains("SortMergeJoin").doesNotContain("Evenkeel");
    assertThat(run.plan().toString()).doesNotContain("Evenkeel");
    assertThat(run.events()).isEmpty();
  }

  @Test
  void observeLeavesThePlanAndSaysWhatWouldBeDone() {
    spark.sql("SET spark.evenkeel.mode=observe");
    keptBecause(Reason.WOULD_SPLIT, JOIN);
    keptBecause(Reason.WOULD_SEARCH, "SELECT count(*) FROM r x LEFT JOIN r y ON x.k < y.b");
    keptBecause(Reason.WOULD_HASH_JOIN, "SELECT * FROM l JOIN r ON l.a = r.k");
  }

  @Test
  void aMisspeltSettingIsReportedOnceAtTheNextQuery() {
    spark.sql("SET spark.evenkeel.mod=off");
    String message =
        "Unknown setting spark.evenkeel.mod is ignored. Did you mean spark.evenkeel.mode?";
    assertThat(Warnings.during(() -> Run.of(spark.sql("SELECT 1")))).containsExactly(message);
    assertThat(Warnings.during(() -> Run.of(spark.sql(JOIN)))).isEmpty();
    assertExplains(JOIN, message);
  }

  @Test
  void anInvalidModeMeansOff() {
    spark.sql("SET spark.evenkeel.mode=onn");
    assertThat(Warnings.during(() -> assertThat(explain(JOIN)).doesNotContain("Evenkeel")))
        .singleElement()
        .asString()
        .endsWith("Did you mean 'on'?");
  }

  @Test
  void aFailingRuleGivesItsFallbackAndOneWarning() {
    SparkPlan plan = spark.range(1).queryExecution().sparkPlan();
    var rule =
        new FailOpen()
            .<SparkPlan>around(
                (session, any, settings) -> {
                  throw new NoSuchMethodError("of another Spark");
                },
                same -> same);
    assertThatThrownBy(() -> rule.apply(spark, plan)).isInstanceOf(NoSuchMethodError.class);
    spark.conf().set("spark.evenkeel.testing.failOpen", true);
    List<String> warnings =
        Warnings.during(() ->
            assertThat(List.of(rule.apply(spark, plan), rule.apply(spark, plan)))
                .containsOnly(plan));
    assertThat(warnings).hasSize(1);
  }

  private void keptBecause(Reason reason, String query) {
    Run run = sameAsStock(query).hasReasons(reason);
    assertThat(withoutIds(run.plan())).isEqualTo(withoutIds(stock.plan()));
    assertThat(run.events()).extracting(JoinDecisionEvent::reason).containsExactly(reason.name());
    // Whether a join would be split is not known before it has run.
    assertExplains(
        query, ": " + (reason == Reason.WOULD_SPLIT ? Reason.WOULD_HASH_JOIN : reason) + ". ");
  }

  private void assertExplains(String query, String text) {
    assertThat(explain(query))
        .matches(
            plan -> plan.contains(text) == TestSpark.isAtLeast("4.0"),
            "has, from Spark 4 on, " + text);
  }

  private String explain(String query) {
    return spark.sql(query).queryExecution().explainString(ExplainMode.fromString("formatted"));
  }

  private static String withoutIds(SparkPlan plan) {
    return plan.toString().replaceAll("(#|plan_id=)\\d+", "");
  }
}
