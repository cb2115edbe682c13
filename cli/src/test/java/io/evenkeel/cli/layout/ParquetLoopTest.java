package io.evenkeel.cli.layout;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.cli.layout.Workshop.Result;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs a workload on Parquet tables, takes the advice, applies it, and runs the workload again. */
@Tag("slow")
class ParquetLoopTest {
  @TempDir Path folder;
  private Workshop shop;

  @BeforeEach
  void start() throws IOException {
    shop = new Workshop(folder, Map.of());
  }

  @AfterEach
  void stop() {
    shop.close();
  }

  @Test
  void aBucketedJoinHasNoExchangeInALaterSession() throws IOException {
    String events =
        shop.parquet(
            "it's $events",
            "SELECT nullif(id % 5000, 7) `user id`, id amount, concat('00', id % 2) zip FROM range(0, 20000, 1, 2)",
            "zip");
    String users = shop.parquet("users", "SELECT id, string(id) name FROM range(0, 4000, 1, 2)");
    String query = "SELECT * FROM (SELECT `user id` u, amount, zip FROM %s) LEFT JOIN %s ON u = id";
    Result before = shop.run(query.formatted(events, users));
    Map<Path, String> source = Workshop.listing(folder.resolve("it's $events"));
    assertThat(shop.report("--min-saved=60")).contains("No change of layout would pay.");

    JsonNode advice = shop.onlyAdvice("BUCKET");
    assertThat(advice.get("warnings").toString()).doesNotContain("hot key");
    shop.apply(advice);
    JsonNode copies = advice.get("copies");
    Result after =
        shop.run(
            query.formatted(
                copies.get("file:" + folder.resolve("it's $events")).asText(),
                copies.get("file:" + folder.resolve("users")).asText()));

    assertThat(before.shufflesByKey()).isTrue();
    assertThat(after.shufflesByKey()).as(after.plan()).isFalse();
    assertThat(after.rows()).isEqualTo(before.rows());
    assertThat(shop.advice("BUCKET")).isEmpty();
    assertThat(Workshop.listing(folder.resolve("it's $events"))).isEqualTo(source);
    assertThat(Workshop.listing(folder.resolve("it's $events_by_user_id/zip=001")).keySet())
        .filteredOn(file -> file.toString().endsWith(".parquet"))
        .hasSize(8);
  }

  @Test
  void aFilterOnEitherClusteredColumnReadsAFifthAtMost() throws IOException {
    // Nine prices in ten are under 100 and the rest reach 22,000, which only ranks can even out.
    String sales =
        shop.parquet(
            "sales",
            """
            SELECT IF(rand(1) < 0.9, rand(2) * 100, exp(5 + rand(3) * 5)) price,
              IF(rand(4) < 0.05, NULL, concat('customer-', 1000 + int(rand(5) * 1000))) customer,
              sha2(string(id), 256) note
            FROM range(0, 300000, 1, 2)\
            """);
    List<String> queries =
        List.of(
            "SELECT * FROM %s WHERE price BETWEEN 41.375 AND 42.5",
            "SELECT * FROM %s WHERE customer LIKE 'customer-162%%'");
    List<Result> before = queries.stream().map(query -> shop.run(query.formatted(sales))).toList();

    JsonNode advice = shop.onlyAdvice("CLUSTER");
    assertThat(shop.report("--min-saved=0") + advice).doesNotContain("41.375", "customer-162");
    shop.apply(advice);
    String copy = "parquet.`%s`".formatted(advice.get("copies").elements().next().asText());
    long allBytes = shop.run("SELECT * FROM " + copy).bytesRead();

    for (int i = 0; i < queries.size(); i++) {
      Result after = shop.run(queries.get(i).formatted(copy));
      assertThat(after.rows()).isEqualTo(before.get(i).rows());
      assertThat(after.rows().rows()).isBetween(2700L, 3300L);
      assertThat(after.bytesRead()).isPositive().isLessThan(before.get(i).bytesRead() / 5);
      assertThat(after.bytesRead()).isLessThan(allBytes / 5);
    }
    assertThat(shop.advice("CLUSTER")).isEmpty();
  }

  @Test
  void statisticsMoveTheSelectiveJoinOfFourTablesFirst() throws IOException {
    shop.execute(
        """
        CREATE TABLE sales USING parquet
          AS SELECT id % 997 buyer, id % 499 item, id % 200 shop FROM range(0, 30000, 1, 2);
        CREATE TABLE buyers USING parquet AS SELECT id buyer, id % 80 age FROM range(0, 997, 1, 1);
        CREATE TABLE items USING parquet AS SELECT id item, id * 3 price FROM range(0, 499, 1, 1)\
        """);
    String shops = shop.parquet("shops", "SELECT id shop, id % 100 town FROM range(0, 200, 1, 1)");
    String query =
        """
        SELECT age, price FROM sales s JOIN buyers b ON s.buyer = b.buyer
        JOIN items i ON s.item = i.item JOIN %s h ON s.shop = h.shop WHERE town = 42\
        """;
    Result before = shop.run(query.formatted(shops));

    JsonNode advice = shop.onlyAdvice("STATISTICS");
    shop.paste(advice);
    Result after = shop.run(query.formatted(advice.get("copies").elements().next().asText()));

    assertThat(joinKeysFromTheTop(before)).containsExactly("shop", "item", "buyer");
    assertThat(joinKeysFromTheTop(after)).hasSize(3).endsWith("shop");
    assertThat(after.rows()).isEqualTo(before.rows());
  }

  private static List<String> joinKeysFromTheTop(Result result) {
    return Pattern.compile("Join \\[(\\w+)#")
        .matcher(result.plan())
        .results()
        .map(join -> join.group(1))
        .toList();
  }
}
