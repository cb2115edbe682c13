package io.evenkeel.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.evenkeel.cli.measure.Joins;
import io.evenkeel.cli.measure.Measurement;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ResultsTest {
  private static final Answer RIGHT = new Answer(1, 2);
  private static final Answer WRONG = new Answer(1, 3);

  private static Outcome took(long millis, Answer answer) {
    return Outcome.finished(
        List.of(new Measurement<>(answer, millis, 0, new Joins(1, 0, 0), List.of())), null);
  }

  private static QueryResult result(Answer expected, Outcome... outcomes) {
    List<Engine> order = List.of(Engine.EVENKEEL, Engine.STOCK, Engine.TUNED, Engine.COMET);
    Map<Engine, Outcome> engines = new EnumMap<>(Engine.class);
    for (int i = 0; i < outcomes.length; i++) {
      engines.put(order.get(i), outcomes[i]);
    }
    return new QueryResult("q", expected, engines);
  }

  @Test
  void answersAreHeldAgainstTheExpectedOneOrElseEachOther() {
    assertThat(result(RIGHT, took(1, WRONG), took(1, WRONG)).mismatches()).hasSize(2);
    assertThat(result(null, took(1, RIGHT), took(1, WRONG)).mismatches()).hasSize(1);
    assertThat(result(null, took(1, RIGHT), took(1, RIGHT)).mismatches()).isEmpty();
    assertThat(result(null, took(1, RIGHT), Outcome.timedOut(1)).checked()).isFalse();
  }

  @Test
  void speedupsTakeTheFastestRivalAndSkipUnfinishedQueries() {
    List<QueryResult> results =
        List.of(
            result(null, took(10, RIGHT), took(90, RIGHT), took(80, RIGHT), took(5, RIGHT)),
            result(null, took(10, RIGHT), took(20, RIGHT), Outcome.timedOut(1)),
            result(null, Outcome.timedOut(1), took(20, RIGHT)));

    assertThat(Speedup.WALL_OVER_FASTER_SPARK.geometricMean(results).orElseThrow())
        .isCloseTo(4, within(1e-9));
    assertThat(Speedup.WALL_OVER_BEST_PEER.geometricMean(results).orElseThrow())
        .isCloseTo(1, within(1e-9));
  }

  @Test
  void onlyPeersGetARewrite() {
    Query query = Query.matching(List.of("range_point")).get(0);

    assertThat(query.sqlFor(Engine.STOCK)).contains("explode");
    assertThat(query.sqlFor(Engine.EVENKEEL)).doesNotContain("explode");
    assertThat(query.viewsFor(Engine.STOCK)).containsOnlyKeys("requests", "networks");
  }

  @Test
  void skewedTpchRunsTheSameQueriesOnOtherTables() {
    List<Query> queries = Query.matching(List.of("tpch*_15"));
    assertThat(queries).extracting(Query::name).containsExactly("tpch_15", "tpchskew_15");
    assertThat(queries.get(1).sql()).isEqualTo(queries.get(0).sql()).contains("WITH revenue AS");
    assertThat(queries.get(0).viewsFor(Engine.STOCK))
        .containsEntry("lineitem", new Table("lineitem"));
    assertThat(queries.get(1).viewsFor(Engine.STOCK))
        .containsEntry("lineitem", new Table("skewed_lineitem"));
    assertThat(new Table("skewed_lineitem").sources()).containsExactly(new Table("lineitem"));
  }

  @Test
  void everyGlobMustMatch() {
    assertThat(Query.matching(List.of("skew_*", "skew_zipf"))).hasSize(4);
    assertThatThrownBy(() -> Query.matching(List.of("skew_*", "plane_*")))
        .hasMessageContaining("no query matches 'plane_*'");
  }
}
