package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.measure.Median;
import io.evenkeel.testing.TestSpark;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Times joins of shapes that the benchmark suite lacks, with the extension off and on in turn. It
 * runs only when it is named. {@code -Drows} sets the size of the larger table.
 */
class ShapesBenchmark {
  private static final long ROWS = Long.getLong("rows", 2_000_000);
  private static final int RUNS = 7;

  /**
   * @param key and {@code values} are written in terms of {@code n}, the key's number, and {@code
   *     id}
   */
  record Shape(
      String name, long rows, List<String> key, String values, Map<String, String> settings) {
    Shape(String name, String key, String values, Map<String, String> settings) {
      this(name, ROWS, List.of(key), values, settings);
    }
  }

  static Stream<Shape> shapes() {
    String wide =
        IntStream.range(0, 100)
            .mapToObj(i ->
                (i % 3 == 0 ? "hex(hash(id, #) % 9999)" : "hash(id, #) % 99999")
                        .replace("#", "" + i)
                    + " AS c"
                    + i)
            .collect(Collectors.joining(", "));
    String plain = "id AS v, hex(hash(id)) AS text";
    return Stream.of(
        new Shape("100 columns", ROWS / 10, List.of("n"), wide, Map.of()),
        new Shape(
            "A key of 128 characters", ROWS / 2, List.of("sha2(string(n), 512)"), plain, Map.of()),
        new Shape(
            "A key of three columns",
            ROWS,
            List.of("n % 1000", "hex(n div 1000)", "date_from_unix_date(int(n % 7))"),
            plain,
            Map.of()),
        new Shape(
            "Arrays, structs and wide decimals",
            "n",
            "array(id, n, 1) AS a, named_struct('x', id, 'y', hex(id)) AS s, CAST(id AS DECIMAL(30, 4)) AS d",
            Map.of()),
        new Shape(
            "Strings from a dictionary",
            "n",
            "concat('country-', id % 200) AS c, concat('model-', hash(id) % 50) AS m",
            Map.of()),
        new Shape("4,000 partitions", "n", plain, Map.of("spark.sql.shuffle.partitions", "4000")),
        new Shape(
            "Only Evenkeel is made to spill",
            "n",
            plain,
            Map.of("spark.evenkeel.testing.maxTableBytes", "2000000")));
  }

  @ParameterizedTest
  @MethodSource("shapes")
  void join(Shape shape) {
    SparkSession spark = TestSpark.newSession(Map.of("spark.default.parallelism", "2"));
    List.of("spark.sql.shuffle.partitions", "spark.evenkeel.testing.minPieceRows")
        .forEach(spark.conf()::unset);
    String keys =
        IntStream.range(0, shape.key().size())
            .mapToObj(i -> shape.key().get(i) + " AS k" + i)
            .collect(Collectors.joining(", "));
    store(
        spark,
        "facts",
        keys + ", " + shape.values(),
        "pmod(xxhash64(id), %s)".formatted(shape.rows() / 4),
        shape.rows());
    store(spark, "dims", keys + ", hex(hash(id, 1)) AS name", "id", shape.rows() / 4);
    shape.settings().forEach(spark.conf()::set);
    String query = "SELECT count(*), sum(CAST(hash(*) AS BIGINT)) FROM facts NATURAL JOIN dims";

    Map<String, List<Long>> nanos = Map.of("off", new ArrayList<>(), "on", new ArrayList<>());
    Set<Row> answers = new HashSet<>();
    for (int run = 0; run <= RUNS; run++) {
      for (String mode : List.of("off", "on")) {
        spark.conf().set("spark.evenkeel.mode", mode);
        long start = System.nanoTime();
        answers.add(spark.sql(query).collectAsList().get(0));
        nanos.get(mode).add(System.nanoTime() - start);
      }
    }

    assertThat(answers).hasSize(1);
    double stock = Median.of(nanos.get("off").subList(1, RUNS + 1), Long::longValue) / 1e9;
    double ours = Median.of(nanos.get("on").subList(1, RUNS + 1), Long::longValue) / 1e9;
    System.out.printf(
        "| %s | %,d | %.2f | %.2f | %.2fx |%n",
        shape.name(), shape.rows(), ours, stock, stock / ours);
  }

  private static void store(
      SparkSession spark, String name, String columns, String number, long rows) {
    String path = TestSpark.newDirectory().resolve(name).toString();
    spark
        .sql(
            "SELECT %s FROM (SELECT id, %s AS n FROM range(0, %s, 1, 2))"
                .formatted(columns, number, rows))
        .write()
        .parquet(path);
    spark.read().parquet(path).createOrReplaceTempView(name);
  }
}
