package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.cli.measure.Median;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/**
 * Times a join through PySpark and Spark Connect, and in a fresh JVM. It runs only when it is
 * named.
 */
@EnabledIfEnvironmentVariable(named = Distribution.VARIABLE, matches = ".+")
class ClientsBenchmark {
  private static final String SCRIPT =
      Path.of("src", "test", "python", "time_join.py").toAbsolutePath().toString();
  private static final int RUNS = 7;

  private final Distribution spark = new Distribution();

  @AfterEach
  void stop() {
    spark.close();
  }

  @Test
  void pySpark() throws Exception {
    print("PySpark", spark.submit("spark-submit", Distribution.jar("spark"), SCRIPT));
  }

  @Test
  void connect() throws Exception {
    print("Spark Connect", spark.connect(SCRIPT));
  }

  @Test
  void firstQuery() throws Exception {
    List<Double> ours = new ArrayList<>();
    List<Double> stock = new ArrayList<>();
    for (int run = 0; run < RUNS; run++) {
      ours.add(secondsOfFirstQuery(Distribution.EXTENSION));
      stock.add(secondsOfFirstQuery("spark.sql.extensions="));
    }
    double ourMedian = Median.of(ours, Double::doubleValue);
    double stockMedian = Median.of(stock, Double::doubleValue);
    System.out.printf(
        "| First query | %.2f | %.2f | %.2fx |%n", ourMedian, stockMedian, stockMedian / ourMedian);
  }

  private double secondsOfFirstQuery(String extensions) throws Exception {
    String output =
        spark
            .submit(
                "spark-submit", Distribution.jar("spark"), "--conf", extensions, SCRIPT, "first")
            .output();
    return Double.parseDouble(output.replaceFirst("(?s).*seconds: (\\S+).*", "$1"));
  }

  private static void print(String client, Distribution.Program program) throws Exception {
    List<String> rows = program.output().lines().filter(line -> line.startsWith("| ")).toList();
    assertThat(rows).hasSize(2);
    rows.forEach(row -> System.out.println("| " + client + "," + row.substring(1)));
  }
}
