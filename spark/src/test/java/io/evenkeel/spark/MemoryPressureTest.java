package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EvenkeelHashJoin;
import io.evenkeel.spark.search.EvenkeelSearchJoin;
import io.evenkeel.spark.window.EvenkeelWindow;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import io.evenkeel.testing.TestSpark;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Runs in an executor with 12 MB for all its tasks. Spark fails any task that leaks some of it. */
@Tag("slow")
class MemoryPressureTest extends SqlTest {
  private static final long EXECUTION_MEMORY = 12 << 20;

  @Override
  protected SparkSession createSession() {
    return TestSpark.newSession(
        Map.of(
            "spark.testing.memory", String.valueOf(2 * EXECUTION_MEMORY),
            "spark.testing.reservedMemory", "0",
            "spark.memory.fraction", "0.5",
            "spark.memory.storageFraction", "0",
            "spark.buffer.pageSize", "1m"));
  }

  @BeforeEach
  void runOneJoinTask() {
    set("spark.sql.shuffle.partitions", 1);
  }

  @AfterEach
  void leavesNoSpillFile() {
    assertThat(Scala.list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()))
        .noneMatch(file -> file.getName().startsWith("temp_local"));
  }

  private void wideSide(String name, String key, int rows) {
    view(
        name,
        "SELECT "
            + key
            + " AS k, id, repeat(CAST(id % 10 AS STRING), 1000) AS text FROM range(0, "
            + rows
            + ", 1, 2)");
  }

  private Run spilling(String query, long atLeastBytes) {
    Run run = sameAsStock(query).ranOnOurJoin();
    assertThat(run.metric(EvenkeelHashJoin.class, "spillSize")).isGreaterThan(atLeastBytes);
    assertThat(run.metric(EvenkeelHashJoin.class, "peakMemory")).isLessThan(EXECUTION_MEMORY);
    return run;
  }

  @Test
  void buildSideOfTenTimesTheMemory() {
    wideSide("l", "id", 130_000);
    wideSide("r", "id + 9", 130_000);
    spilling(
        "SELECT count(*), sum(hash(l.text, r.text, l.id, r.id)) FROM l FULL JOIN r ON l.k = r.k",
        20 * EXECUTION_MEMORY);
  }

  @Test
  void oneKeyOfTenTimesTheMemoryOnBothSides() {
    // Stock Spark would hold all of this key on the heap, so the answer is worked out by hand.
    wideSide("l", "id DIV 1000000", 130_000);
    wideSide("r", "id DIV 1000000", 130_000);
    Run run =
        Run.of(
                spark.sql(
                    "SELECT count(*), sum(length(text)) FROM l SEMI JOIN r ON l.k = r.k AND l.text >= r.text"))
            .ranOnOurJoin();
    assertThat(run.rows()).containsExactly("[130000, 130000000]");
    assertThat(run.metric(EvenkeelHashJoin.class, "spillSize"))
        .isGreaterThan(20 * EXECUTION_MEMORY);
  }

  @Test
  void givesItsMemoryToASortAboveIt() {
    set("spark.evenkeel.window.enabled", false);
    wideSide("l", "id % 2000", 40_000);
    wideSide("r", "id", 2000);
    spilling(
        "SELECT sum(n) FROM (SELECT row_number() OVER (PARTITION BY l.k ORDER BY l.id, l.text, r.text) * l.id AS n FROM l JOIN r ON l.k = r.k)",
        0);
  }

  @Test
  void windowPartitionOfTenTimesTheMemory() {
    set("spark.evenkeel.skewSplit.enabled", false);
    wideSide("l", "id DIV 1000000", 130_000);
    Run run =
        Run.of(
            spark.sql(
                """
                SELECT sum(total), sum(n * id), count_if(next = text) FROM (
                  SELECT *, count(*) OVER (PARTITION BY k) AS total,
                    row_number() OVER w - 1 AS n, lead(text, 10) OVER w AS next
                  FROM l WINDOW w AS (PARTITION BY k ORDER BY id DESC))\
                """));
    long crossed = LongStream.range(0, 130_000).map(id -> id * (129_999 - id)).sum();
    assertThat(run.rows()).containsExactly("[16900000000, %s, 129990]".formatted(crossed));
    assertThat(run.metric(EvenkeelWindow.class, "spillSize")).isGreaterThan(10 * EXECUTION_MEMORY);
    assertThat(run.metric(EvenkeelWindow.class, "peakMemory")).isLessThan(EXECUTION_MEMORY);
  }

  @Test
  void rangeJoinOfPointsPiledOnOneValue() {
    view(
        "l",
        "SELECT id DIV 1000000 AS t, id, repeat('x', 1000) || id AS text FROM range(0, 40000, 1, 2)");
    view(
        "r",
        "SELECT id DIV 1000000 AS lo, id DIV 39999 AS hi, id, repeat('y', 1000) || id AS text FROM range(0, 40000, 1, 2)");
    set("spark.evenkeel.skewSplit.maxPieces", 1);
    Run run =
        Run.of(
            spark.sql(
                "SELECT count(*) FROM l SEMI JOIN r ON t BETWEEN lo AND hi AND l.text < r.text"));
    assertThat(run.rows()).containsExactly("[40000]");
    assertThat(run.metric(EvenkeelSearchJoin.class, "spillSize")).isGreaterThan(EXECUTION_MEMORY);
  }

  @Test
  void shufflesToTenThousandPartitions() {
    set("spark.sql.shuffle.partitions", 10_000);
    wideSide("l", "id", 60_000);
    sameAsStock(
            "SELECT count(*), sum(hash(text, r.id)) FROM l JOIN range(0, 60000, 3, 1) r ON l.k = r.id")
        .ranOnOurJoin();
  }

  @Test
  void cleansUpAfterALimitStopsASpillingJoin() {
    wideSide("l", "id", 30_000);
    Run run = Run.of(spark.sql("SELECT * FROM l x JOIN l y ON x.k = y.k LIMIT 2"));
    assertThat(run.rows()).hasSize(2);
    assertThat(run.metric(EvenkeelHashJoin.class, "spillSize")).isPositive();
  }
}
