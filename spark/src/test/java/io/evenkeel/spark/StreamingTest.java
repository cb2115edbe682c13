package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.report.JoinDecisionEvent;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.api.java.function.VoidFunction2;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Tag("slow")
class StreamingTest extends SqlTest {
  private static final String JOIN = "SELECT a, b FROM events JOIN users USING (k)";
  private static final String COUNTS =
      "SELECT b, count(*) FROM events JOIN users USING (k) GROUP BY b";

  private final String source = TestSpark.newDirectory().toString();
  private final String checkpoint = TestSpark.newDirectory().toString();
  private final String sink = TestSpark.newDirectory().toString();
  private int filesWritten;

  @BeforeEach
  void createViews() {
    set("spark.sql.shuffle.partitions", 8);
    view("users", "SELECT id AS k, id % 3 AS b FROM range(0, 800, 1, 2)");
    addEvents();
  }

  @ParameterizedTest
  @ValueSource(strings = {COUNTS, "SELECT x.k, y.a FROM events x JOIN events y ON x.a = y.a"})
  void aStatefulPlanStaysSparks(String query) {
    set("spark.sql.shuffle.partitions", 2);
    Run run =
        stream(
            query,
            writer ->
                writer
                    .format("memory")
                    .queryName("seen")
                    .outputMode(query.equals(COUNTS) ? "complete" : "append"));
    assertThat(run.plan().toString()).doesNotContain("Evenkeel");
    assertThat(run.events()).extracting(JoinDecisionEvent::reason).containsOnly("STREAMING");
    assertSameAsBatch(spark.table("seen"), query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        JOIN,
        "SELECT a, b FROM events LEFT JOIN users ON events.k = users.k AND a % 3 > b"
      })
  void aStreamToStaticJoinIsBalanced(String query) {
    Run run = stream(query, this::toFiles);
    if (TestSpark.isAtLeast("4.1")) {
      run.hasReasons(Reason.SKEW_SPLIT).isEven();
    } else {
      run.hasReasons(Reason.STREAMING);
    }
    assertSameAsBatch(spark.read().parquet(sink), query);
  }

  @Test
  void aJoinInsideForeachBatchIsBalanced() {
    List<Run> batches = new ArrayList<>();
    VoidFunction2<Dataset<Row>, Long> join =
        (batch, id) ->
            batches.add(
                Run.of(batch.join(batch.sparkSession().table("users"), "k").select("a", "b")));
    stream("SELECT * FROM events", writer -> writer.foreachBatch(join));
    assertThat(batches).hasSize(1);
    if (TestSpark.isAtLeast("4.1")) {
      batches.get(0).hasReasons(Reason.SKEW_SPLIT).isEven();
    } else {
      batches.get(0).hasReasons(Reason.AQE_OFF);
    }
    assertSameRows(batches.get(0), batchRows(JOIN));
  }

  @ParameterizedTest
  @ValueSource(strings = {JOIN, COUNTS})
  void aCheckpointResumesWithAndWithoutEvenkeel(String query) {
    set("spark.sql.shuffle.partitions", 2);
    List<String> counts = new ArrayList<>();
    VoidFunction2<Dataset<Row>, Long> keepLatest =
        (batch, id) -> {
          counts.clear();
          counts.addAll(Run.rowsOf(batch));
        };
    for (String mode : List.of("off", "on", "off")) {
      addEvents();
      set("spark.evenkeel.mode", mode);
      stream(
          query,
          query.equals(JOIN)
              ? this::toFiles
              : writer -> writer.outputMode("complete").foreachBatch(keepLatest));
    }
    Run.assertSameRows(
        query.equals(JOIN) ? Run.rowsOf(spark.read().parquet(sink)) : counts,
        batchRows(query),
        null);
  }

  private void addEvents() {
    spark
        .range(0, 6000, 1, 8)
        .selectExpr(
            "IF(id % 5 < 3, 7, id % 900) AS k", "id + %s AS a".formatted(6000 * filesWritten++))
        .write()
        .mode("append")
        .parquet(source);
  }

  private DataStreamWriter<Row> toFiles(DataStreamWriter<Row> writer) {
    return writer.format("parquet").option("path", sink);
  }

  /** Runs one micro-batch. */
  private Run stream(String query, UnaryOperator<DataStreamWriter<Row>> toSink) {
    spark
        .readStream()
        .schema("k BIGINT, a BIGINT")
        .parquet(source)
        .createOrReplaceTempView("events");
    return Run.ofStream(
        toSink.apply(spark.sql(query).writeStream().option("checkpointLocation", checkpoint)),
        spark);
  }

  private void assertSameAsBatch(Dataset<Row> output, String query) {
    assertSameRows(withoutEvenkeel(() -> Run.of(output)), batchRows(query));
  }

  private List<String> batchRows(String query) {
    spark.read().parquet(source).createOrReplaceTempView("events");
    return withoutEvenkeel(() -> Run.rowsOf(spark.sql(query)));
  }
}
