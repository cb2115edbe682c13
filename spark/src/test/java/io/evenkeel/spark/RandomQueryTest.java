package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.evenkeel.core.decision.Decision;
import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.report.Decisions;
import io.evenkeel.testing.Dice;
import io.evenkeel.testing.RandomQuery;
import io.evenkeel.testing.RandomSchema;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.TestSpark;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RuntimeConfig;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random queries over random schemas, with splits and spills forced. {@code -DrandomSchemas=N} runs
 * more of them, and {@code -DfirstSeed=N} others.
 */
@Tag("slow")
class RandomQueryTest {
  private static final int SCHEMAS = Integer.getInteger("randomSchemas", 4);
  private static final int FIRST_SEED = Integer.getInteger("firstSeed", 0);
  private static final int QUERIES_PER_SCHEMA = 25;

  private static final Map<Reason, Integer> SEEN = new TreeMap<>();

  static IntStream seeds() {
    return IntStream.range(FIRST_SEED, FIRST_SEED + SCHEMAS);
  }

  @AfterAll
  static void reachedEveryOperator() {
    System.out.println("Decisions in random queries: " + SEEN);
    assertThat(SEEN)
        .containsKeys(
            Reason.HASH_JOIN,
            Reason.SKEW_SPLIT,
            Reason.RANGE_JOIN,
            Reason.OR_JOIN,
            Reason.NOT_IN_JOIN,
            Reason.KEY_FILTER,
            Reason.DEDUPLICATED,
            Reason.WINDOW);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void giveSparksRows(int seed) {
    SparkSession stock = stockSession();
    SparkSession ours = TestSpark.newSession();
    RandomSchema schema = new RandomSchema(stock, seed);
    for (String view : schema.views()) {
      LogicalPlans.toDataset(ours, LogicalPlans.of(stock.table(view)))
          .createOrReplaceTempView(view);
    }
    Dice dice = new Dice(~seed);
    for (int i = 0; i < QUERIES_PER_SCHEMA; i++) {
      String query = RandomQuery.over(schema, dice);
      configure(ours.conf(), dice);
      try {
        if (sparkCanPlan(ours, query)) {
          compare(stock.sql(query), ours.sql(query));
        }
      } catch (Exception | AssertionError e) {
        AssertionError failure =
            new AssertionError("Query %s of seed %s: %s".formatted(i, seed, query), e);
        // Maven would show it only at the end of a run, which may be an hour away.
        failure.printStackTrace(System.out);
        throw failure;
      }
    }
  }

  /** Under these settings, Spark's own optimizer breaks about one query in 20,000. */
  private static boolean sparkCanPlan(SparkSession session, String query) {
    session.conf().set("spark.evenkeel.mode", "off");
    Throwable fault = catchThrowable(() -> session.sql(query).queryExecution().optimizedPlan());
    session.conf().set("spark.evenkeel.mode", "on");
    if (fault != null) {
      System.out.println("Spark itself cannot plan " + query);
      assertThat(fault).hasMessageContaining("PLAN_VALIDATION_FAILED");
    }
    return fault == null;
  }

  private static void compare(Dataset<Row> stock, Dataset<Row> ours) {
    assertThat(ours.schema()).isEqualTo(stock.schema());
    List<String> expected = Run.rowsOf(stock);
    SparkPlan plan = ours.queryExecution().executedPlan();
    Run.assertSameRows(Run.rowsOf(ours), expected, plan);
    for (Decision decision : Decisions.inQuery(plan)) {
      Stream.concat(Stream.of(decision.reason()), decision.savings().stream())
          .forEach(reason -> SEEN.merge(reason, 1, Integer::sum));
    }
  }

  /** Spark at its simplest, which is also its quickest on so few rows. */
  private static SparkSession stockSession() {
    SparkSession session = TestSpark.newSession();
    session.conf().set("spark.evenkeel.mode", "off");
    session.conf().set("spark.sql.adaptive.enabled", false);
    session.conf().set("spark.sql.shuffle.partitions", 1);
    session.conf().set("spark.sql.leafNodeDefaultParallelism", 1);
    session.conf().set("spark.sql.codegen.wholeStage", false);
    session.conf().set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    return session;
  }

  private static void configure(RuntimeConfig conf, Dice dice) {
    conf.set(
        "spark.sql.optimizer.excludedRules",
        "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
    conf.set("spark.sql.leafNodeDefaultParallelism", dice.pick(1, 2, 3));
    conf.set("spark.sql.shuffle.partitions", dice.pick(1, 3, 3, 5, 8));
    if (dice.oneIn(8)) {
      conf.unset("spark.sql.shuffle.partitions");
    }
    conf.set("spark.sql.autoBroadcastJoinThreshold", dice.pick("-1", "-1", "-1", "1500"));
    conf.set("spark.sql.adaptive.autoBroadcastJoinThreshold", dice.pick("-1", "-1", "-1", "2k"));
    conf.set("spark.sql.adaptive.coalescePartitions.enabled", !dice.oneIn(4));
    conf.set("spark.sql.codegen.wholeStage", !dice.oneIn(6));
    conf.set("spark.evenkeel.broadcastGuard.maxBytes", dice.pick(1 << 22, 1));
    conf.set("spark.evenkeel.skewSplit.maxPieces", dice.pick(4, 4, 6, 16));
    conf.set("spark.evenkeel.testing.minPieceRows", dice.pick(1, 2, 5, 20, 100));
    conf.set("spark.evenkeel.testing.maxTableBytes", dice.pick(1 << 30, 1 << 30, 3000));
  }
}
