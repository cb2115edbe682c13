package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.layout.Workshop.Result;
import io.evenkeel.cli.measure.Median;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Times a join on its old layout and on the advised one, with Evenkeel on both times. It runs only
 * when it is named. {@code -Drows} sets the size of the larger table.
 */
class LayoutBenchmark extends LayoutTrial {
  private static final long ROWS = Long.getLong("rows", 10_000_000);
  private static final int RUNS = 7;

  private static final String QUERY =
      """
      SELECT count(*), sum(CAST(hash(*) AS BIGINT))
      FROM (SELECT * FROM %1$s.events%2$s JOIN %1$s.users%3$s ON user = id)\
      """;

  @ParameterizedTest
  @CsvSource({"parquet, default, BUCKET", "iceberg, ice.db, STORAGE_PARTITION"})
  void join(String format, String database, String kind) throws IOException {
    shop.execute(
        """
        CREATE TABLE %1$s.events USING %2$s AS
          SELECT pmod(xxhash64(id), %4$s) user, pmod(xxhash64(id, 1), 100000) amount,
            concat('/page/', pmod(xxhash64(id, 2), 1000000)) url
          FROM range(0, %3$s, 1, 4);
        CREATE TABLE %1$s.users USING %2$s AS
          SELECT id, pmod(xxhash64(id, 3), 80) age, concat('name-', pmod(xxhash64(id, 4), 10000000)) name
          FROM range(0, %4$s, 1, 4) ORDER BY xxhash64(id)\
        """
            .formatted(database, format, ROWS, ROWS / 4));
    String oldQuery = QUERY.formatted(database, "", "");
    String newQuery = QUERY.formatted(database, "_by_user", "_by_id");
    useSparksDefaults();
    Result before = shop.run(oldQuery);
    shop.apply(shop.onlyAdvice(kind));
    if (format.equals("parquet")) {
      // The new session's catalog has only the copies.
      for (String table : List.of("events", "users")) {
        shop.execute(
            "CREATE TABLE %s USING parquet LOCATION '%s'"
                .formatted(table, folder.resolve("warehouse").resolve(table)));
      }
    }
    useSparksDefaults();
    Result after = shop.run(newQuery);
    assertThat(after.rows()).isEqualTo(before.rows());
    assertThat(after.shufflesByKey()).isFalse();

    millis(oldQuery);
    List<Long> oldMillis = new ArrayList<>();
    List<Long> newMillis = new ArrayList<>();
    for (int run = 0; run < RUNS; run++) {
      oldMillis.add(millis(oldQuery));
      newMillis.add(millis(newQuery));
    }
    double oldMedian = Median.of(oldMillis, Long::longValue);
    double newMedian = Median.of(newMillis, Long::longValue);
    System.out.printf(
        "| %s | %.2f | %.2f | %.2fx | %.2f | old %s, new %s%n",
        format,
        oldMedian / 1000,
        newMedian / 1000,
        oldMedian / newMedian,
        shop.onlyAdvice(kind).get("savedMillis").asDouble() / 1000 / (RUNS + 1),
        oldMillis,
        newMillis);
  }

  /** Broadcasts stay off, so that a small scale measures the same plans. */
  private void useSparksDefaults() {
    shop.session().conf().unset("spark.sql.shuffle.partitions");
  }

  private long millis(String query) {
    long start = System.nanoTime();
    shop.run(query);
    return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);
  }
}
