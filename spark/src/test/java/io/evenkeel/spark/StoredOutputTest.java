package io.evenkeel.spark;

import static io.evenkeel.core.decision.Reason.ORDER_RESTORED;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.testing.TestSpark;
import io.evenkeel.testing.WriteTest;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.storage.RDDInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A written table or a cache is no larger than stock Spark's, in about as many files. */
@Tag("slow")
class StoredOutputTest extends WriteTest {
  @ParameterizedTest
  @CsvSource({"parquet, INNER", "parquet, LEFT", "parquet, FULL", "orc, INNER"})
  void aJoinKeepsItsKeyOrder(String format, String joinType) {
    WriteDecision decision = assertSameFiles(JOIN.replace("JOIN", joinType + " JOIN"), format);
    assertThat(decision.savings()).contains(ORDER_RESTORED.name());
  }

  @ParameterizedTest
  @ValueSource(strings = {"country", "day"})
  void theSplitsOfAHotKeyAddOneFileEach(String partitionColumn) {
    createOrders(SKEWED_KEY);
    WriteDecision decision = assertSameFiles(JOIN, "parquet", partitionColumn);
    assertThat(decision.reason()).isEqualTo(Reason.SKEW_SPLIT.name());
  }

  @Test
  void theSplitsOfAWindowAddOneFileEach() {
    createOrders("IF(id % 10 < 9, 7, pmod(xxhash64(id), 2000))");
    WriteDecision decision =
        assertSameFiles(
            "SELECT *, rank() OVER (PARTITION BY k ORDER BY id) AS n FROM orders",
            "parquet",
            "day");
    assertThat(decision.reason()).isEqualTo(Reason.WINDOW_CUT.name());
  }

  @Test
  void splitsThatCannotBeRebalancedAreNotMade() {
    createOrders(SKEWED_KEY);
    WriteDecision decision =
        assertSameFiles(JOIN + " UNION ALL SELECT 1, 1, 1, 'a', 1", "parquet", "day");
    assertThat(decision.reason()).isEqualTo(Reason.SKEW_KEPT_FOR_WRITE.name());
  }

  @ParameterizedTest
  @CsvSource({
    "INNER, OR_JOIN, o.k = c.k OR o.id = c.k, true",
    "FULL, OR_JOIN, o.k = c.k OR o.id = c.k, false",
    "LEFT, RANGE_JOIN, o.k BETWEEN c.k AND c.k + 1, true"
  })
  void aJoinWithoutAKeyKeepsTheOrderOfItsStreamedSide(
      String joinType, Reason expected, String condition, boolean generatesCode) {
    set("spark.sql.codegen.wholeStage", generatesCode);
    set("spark.sql.autoBroadcastJoinThreshold", "50k");
    set("spark.evenkeel.testing.minPieceRows", 200);
    view("customers", "SELECT id AS k FROM range(0, 300, 1, 2)");
    view(
        "orders",
        "SELECT id, pmod(xxhash64(id), 320) AS k, sha2(string(id div 50), 256) AS visit FROM range(0, 20000, 1, 3)");
    WriteDecision decision =
        assertSameFiles(
            "SELECT o.*, c.k AS other FROM orders o %s JOIN customers c ON %s"
                .formatted(joinType, condition),
            "parquet");
    assertThat(decision.reason()).isEqualTo(expected.name());
  }

  @Test
  void aCachedJoinIsNoLargerAndHasADecision() {
    set("spark.sql.shuffle.partitions", 8);
    createOrders(SKEWED_KEY);
    long expectedBytes = withoutEvenkeel(this::measureCache);
    assertThat((double) measureCache()).isLessThanOrEqualTo(MAX_RATIO * (double) expectedBytes);
    assertThat(getLatestDecision().reason()).isEqualTo(Reason.SKEW_KEPT_FOR_CACHE.name());
  }

  private long measureCache() {
    // Spark 3.5 plans a cache without AQE unless this is set.
    set("spark.sql.optimizer.canChangeCachedPlanOutputPartitioning", !TestSpark.isAtLeast("4.0"));
    Dataset<Row> cached = spark.sql(JOIN).persist();
    cached.count();
    long byteCount =
        Stream.of(spark.sparkContext().getRDDStorageInfo()).mapToLong(RDDInfo::memSize).sum();
    cached.unpersist(true);
    return byteCount;
  }

  private WriteDecision assertSameFiles(String query, String format, String... partitionColumns) {
    return assertSameFiles(() -> {
      String path = TestSpark.newDirectory().resolve("table").toString();
      spark.sql(query).write().format(format).partitionBy(partitionColumns).save(path);
      return spark.read().format(format).load(path);
    });
  }
}
