package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.CompoundBody;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.QueryExecution;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Spark's own SQL test files that hold a join, a subquery, a window or an aggregate that we sort.
 */
class SqlFilesTest {
  private static final String FOLDER = "/sql-tests/inputs";
  private static final Pattern OF_INTEREST =
      Pattern.compile("(?i)join|\\bover\\b|\\(\\s*select|percentile|median|collect_set");
  private static final Pattern BY_VALUE = Pattern.compile("percentile|collect_set|mode");
  private static final String TENK_COLUMNS =
      "unique1 INT, unique2 INT, two INT, four INT, ten INT, twenty INT, hundred INT, thousand INT, twothousand INT,"
          + " fivethous INT, tenthous INT, odd INT, even INT, stringu1 STRING, stringu2 STRING, string4 STRING";

  private static final Comparison COMPARISON = new Comparison();

  static List<Path> files() throws IOException {
    return SparkTestsJar.sqlFiles(FOLDER, OF_INTEREST);
  }

  @AfterAll
  static void mostShuffledJoinsRanOnOurOperators() {
    System.out.println("sql-tests: " + COMPARISON.summary());
    assertThat(COMPARISON.shareOnOurOperators()).isGreaterThanOrEqualTo(0.9);
  }

  @ParameterizedTest
  @MethodSource("files")
  void haveTheSameOutcome(Path file) {
    SparkSession session = openSession(file);
    List<String> differences = new ArrayList<>();
    for (String statement : statements(file)) {
      if (runsOrIsQueryOfInterest(session, statement)) {
        for (Setup setup : Setup.chosen()) {
          setup.applyTo(session, 1);
          COMPARISON
              .difference(session, statement)
              .ifPresent(found -> differences.add(setup + ": " + found));
        }
      }
    }
    assertThat(differences).as("%s", file).isEmpty();
  }

  /** A command is carried out here, once. Many statements are there to fail analysis. */
  private static boolean runsOrIsQueryOfInterest(SparkSession session, String statement) {
    session.conf().set("spark.evenkeel.mode", "off");
    try {
      QueryExecution query = session.sql(statement).queryExecution();
      return !(query.logical() instanceof CompoundBody)
          && query.commandExecuted().fastEquals(query.analyzed())
          && mayChange(query.optimizedPlan());
    } catch (Exception | AssertionError e) {
      return false;
    }
  }

  /** Evenkeel changes no other query but for its number of partitions, which these tests set. */
  private static boolean mayChange(LogicalPlan plan) {
    return plan instanceof Join
        || plan instanceof Window
        || (plan instanceof Aggregate && BY_VALUE.matcher(plan.simpleString(99)).find())
        || Stream.concat(
                LogicalPlans.children(plan).stream(), Scala.list(plan.subqueries()).stream())
            .anyMatch(SqlFilesTest::mayChange);
  }

  private static SparkSession openSession(Path file) {
    SparkSession session = TestSpark.newSession();
    session.conf().set("spark.sql.shuffle.partitions", 4);
    session.conf().set("spark.sql.leafNodeDefaultParallelism", 2);
    session.conf().unset("spark.sql.codegen.factoryMode");
    // Otherwise the optimizer works most of these queries out by itself.
    session
        .conf()
        .set(
            "spark.sql.optimizer.excludedRules",
            "org.apache.spark.sql.catalyst.optimizer.ConvertToLocalRelation");
    session.sql("DROP DATABASE IF EXISTS trial CASCADE");
    session.sql("CREATE DATABASE trial");
    session.sql("USE trial");
    session.sql(
        "CREATE TEMPORARY VIEW testdata AS SELECT int(id) AS key, string(id) AS value FROM range(1, 101)");
    if (file.toString().contains("postgreSQL")) {
      Map.of("onek", "onek", "tenk1", "tenk")
          .forEach((view, data) -> {
            List<String> lines =
                SparkTestsJar.read(SparkTestsJar.path("/test-data/postgresql/" + data + ".data"))
                    .lines()
                    .toList();
            session
                .read()
                .schema(TENK_COLUMNS)
                .option("sep", "\t")
                .csv(session.createDataset(lines, Encoders.STRING()))
                .localCheckpoint()
                .createOrReplaceTempView(view);
          });
    }
    return session;
  }

  private static List<String> statements(Path file) {
    List<String> statements = new ArrayList<>();
    StringBuilder statement = new StringBuilder();
    boolean delimited = false;
    for (String line : SparkTestsJar.read(file).lines().toList()) {
      if (line.startsWith("--IMPORT ")) {
        statements.addAll(
            statements(
                SparkTestsJar.path(FOLDER).resolve(line.substring("--IMPORT ".length()).strip())));
      } else if (line.startsWith("--SET ")) {
        Arrays.stream(line.substring("--SET ".length()).split(",(?=spark)", -1))
            .forEach(setting -> statements.add("SET " + setting));
      } else if (line.startsWith("--QUERY-DELIMITER")) {
        delimited = line.contains("START");
      } else if (!line.strip().startsWith("--")) {
        statement.append(line).append('\n');
      }
      if (!delimited && statement.toString().strip().endsWith(";")) {
        statements.add(statement.toString().strip());
        statement.setLength(0);
      }
    }
    return statements;
  }
}
