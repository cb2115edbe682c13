package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.spark.rdd.MappedRdd;
import io.evenkeel.spark.rules.EvenkeelUnordered;
import io.evenkeel.testing.SqlTest;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManyJoinsTest extends SqlTest {
  /** Planning that is exponential in the join count would take hours. */
  private static final int JOIN_COUNT = 36;

  /** Plain Java serialization of this many RDDs or plan nodes overflows the stack. */
  private static final int CHAIN_LENGTH = 800;

  @ParameterizedTest
  @ValueSource(strings = {"LEFT", "INNER"})
  @Timeout(value = 5, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void runsAChainOfJoinsOnOneKey(String joinType) {
    set("spark.sql.shuffle.partitions", 2);
    // Identical inputs share one shuffle, which keeps the stage count low.
    view("features", "SELECT id AS k, id * 3 AS v FROM range(0, 100, 1, 2)");
    StringBuilder query =
        new StringBuilder("SELECT * FROM (SELECT id AS k FROM range(50, 150, 1, 2)) base");
    for (int index = 0; index < JOIN_COUNT; index++) {
      query.append(" %s JOIN features f%s USING (k)".formatted(joinType, index));
    }
    assertThat(sameAsStock(query.toString()).ranOnOurJoin().rows()).isNotEmpty();
  }

  /** Runs no job, because Spark's scheduler also recurses through the lineage. */
  @Test
  void serializesALongLineage() {
    RDD<Integer> rdd =
        JavaSparkContext.fromSparkContext(spark.sparkContext()).parallelize(List.of(0), 1).rdd();
    for (int index = 0; index < CHAIN_LENGTH; index++) {
      rdd = MappedRdd.ofEach(rdd, Integer.class, value -> value + 1);
      // Initializes the serialized field, as the scheduler does before it serializes a task.
      rdd.dependencies();
    }
    RDD<?> copy = SerializationUtils.roundtrip(rdd);
    assertThat(
            Stream.<RDD<?>>iterate(
                copy, MappedRdd.class::isInstance, node -> node.dependencies().head().rdd()))
        .hasSize(CHAIN_LENGTH);
  }

  @Test
  void serializesADeepPlan() {
    SparkPlan plan = spark.range(1).queryExecution().sparkPlan();
    for (int index = 0; index < CHAIN_LENGTH; index++) {
      plan = new EvenkeelUnordered(plan);
    }
    SparkPlan copy = SerializationUtils.roundtrip(plan);
    assertThat(
            Stream.iterate(
                copy, node -> node.children().nonEmpty(), node -> node.children().head()))
        .hasSize(CHAIN_LENGTH);
  }
}
