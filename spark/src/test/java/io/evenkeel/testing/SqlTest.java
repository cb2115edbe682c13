package io.evenkeel.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.config.Configurator;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.TestInfo;

/** Gives each test a fresh session, and compares queries with the extension on and off. */
@Tag("spark")
public abstract class SqlTest {
  private static final String MODE = "spark.evenkeel.mode";
  private static final String LOGGER_NAME = "io.evenkeel";

  protected SparkSession spark;

  /** What stock Spark did in the last comparison. */
  protected Run stock;

  private int rerunSeed;

  @BeforeEach
  final void openSession(TestInfo test) {
    rerunSeed = test.getDisplayName().hashCode();
    spark = createSession();
  }

  protected SparkSession createSession() {
    return TestSpark.newSession();
  }

  protected final void set(String key, Object value) {
    spark.conf().set(key, value.toString());
  }

  protected final void view(String name, String query) {
    spark.sql(query).createOrReplaceTempView(name);
  }

  /** Saves a query as Parquet, a file for each of its partitions, and makes a view of that. */
  protected final void parquetView(String name, String query) {
    String path = TestSpark.newDirectory().resolve(name).toString();
    spark.sql(query).write().parquet(path);
    spark.read().parquet(path).createOrReplaceTempView(name);
  }

  protected final Run sameAsStock(String query) {
    return sameAsStock(() -> spark.sql(query));
  }

  /** Asserts the same schema and the same multiset of rows, and returns the run with Evenkeel. */
  protected final Run sameAsStock(Supplier<Dataset<Row>> query) {
    stock = withoutEvenkeel(() -> Run.of(query.get()));
    for (Rerun rerun : Rerun.SELECTED) {
      Run run = executeRerun(rerun, () -> assertMatchesStock(Run.of(query.get())));
      rerun.recordCoverage(Stream.concat(run.reasons().stream(), run.savings().stream()));
    }
    return assertMatchesStock(Run.of(query.get()));
  }

  private Run assertMatchesStock(Run run) {
    assertThat(run.schema()).isEqualTo(stock.schema());
    assertSameRows(run, stock.rows());
    return run;
  }

  private <T> T executeRerun(Rerun rerun, Supplier<T> action) {
    // Tests count the warnings of their own run.
    Level level = LogManager.getLogger(LOGGER_NAME).getLevel();
    Configurator.setLevel(LOGGER_NAME, Level.ERROR);
    try {
      return rerun.execute(spark, ++rerunSeed, action);
    } catch (Exception | AssertionError e) {
      throw new AssertionError("Failed in the rerun " + rerun, e);
    } finally {
      Configurator.setLevel(LOGGER_NAME, level);
    }
  }

  private void assertRerunsFailAsStock(String query) {
    for (Rerun rerun : Rerun.SELECTED) {
      // Other settings give Spark another plan, which may not evaluate the failing row.
      String expected =
          rerun.createSettings().applyDuring(spark, () -> withoutEvenkeel(() -> errorOf(query)));
      executeRerun(rerun, () -> assertThat(errorOf(query)).isEqualTo(expected));
    }
  }

  protected static void assertSameRows(Run run, List<String> expected) {
    Run.assertSameRows(run.rows(), expected, run.plan());
  }

  protected final void failsAsStock(String query, String errorCondition) {
    assertThat(withoutEvenkeel(() -> errorOf(query))).isEqualTo(errorCondition);
    assertRerunsFailAsStock(query);
    assertThat(errorOf(query)).isEqualTo(errorCondition);
  }

  /** For an error whose name differs between lines of Spark. */
  protected final void failsLikeStock(String query) {
    assertRerunsFailAsStock(query);
    assertThat(errorOf(query))
        .isNotEqualTo("null")
        .isEqualTo(withoutEvenkeel(() -> errorOf(query)));
  }

  protected final <T> T withoutEvenkeel(Supplier<T> action) {
    String mode = spark.conf().get(MODE, "on");
    set(MODE, "off");
    try {
      return action.get();
    } finally {
      set(MODE, mode);
    }
  }

  @SuppressWarnings("deprecation") // Spark 3 has only this name.
  private String errorOf(String query) {
    Throwable error = catchThrowable(() -> spark.sql(query).collectAsList());
    // Spark 3 wraps some errors.
    return ExceptionUtils.getThrowableList(error).stream()
        .filter(SparkThrowable.class::isInstance)
        .map(known -> ((SparkThrowable) known).getErrorClass())
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(String.valueOf(error));
  }
}
