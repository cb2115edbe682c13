package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.cli.Main;
import io.evenkeel.cli.layout.Workshop;
import io.evenkeel.cli.layout.Workshop.Result;
import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Parquet tables in the shapes that take too long for every build. */
class LayoutParquetTest extends LayoutTrial {
  @Test
  void threeTablesOnOneCompositeKeyAreBucketedTogether() throws IOException {
    shop.execute(
        """
        CREATE TABLE a USING parquet PARTITIONED BY (day)
          AS SELECT id % 90 x, id % 70 y, id % 2 day FROM range(0, 5000, 1, 2);
        CREATE TABLE b USING parquet AS SELECT id % 90 q, id % 70 p FROM range(0, 600, 1, 2);
        CREATE TABLE c USING parquet AS SELECT id % 70 m, id % 90 n FROM range(0, 600, 1, 2)\
        """);
    List<String> queries =
        List.of(
            "SELECT * FROM %s JOIN %s ON x = q AND y = p JOIN %s ON y = m AND x = n WHERE day = 1",
            "SELECT * FROM %2$s JOIN %1$s ON p = y AND q = x");
    List<Result> before =
        queries.stream().map(sql -> shop.run(sql.formatted("a", "b", "c"))).toList();

    JsonNode advice = shop.onlyAdvice("BUCKET");
    assertThat(advice.get("commands").toString()).contains("/warehouse/a ").doesNotContain("day=1");
    shop.paste(advice);

    for (int i = 0; i < queries.size(); i++) {
      Result after = shop.run(queries.get(i).formatted("a_by_x_y", "b_by_q_p", "c_by_n_m"));
      assertThat(after.shufflesByKey()).as(after.plan()).isFalse();
      assertThat(after.rows()).isEqualTo(before.get(i).rows());
    }
    assertThat(shop.session().table("a_by_x_y").inputFiles()).hasSize(2 * 8);
  }

  @Test
  void aCountIsAMultipleOfThatOfATableThatIsBucketedAlready() throws IOException {
    shop.execute(
        """
        CREATE TABLE facts USING parquet AS SELECT id % 500 k FROM range(0, 5000, 1, 2);
        CREATE TABLE users USING parquet CLUSTERED BY (id) INTO 4 BUCKETS AS SELECT id FROM range(0, 400, 1, 1)\
        """);
    Result before = shop.run("SELECT * FROM facts JOIN users ON k = id");
    JsonNode advice = shop.onlyAdvice("BUCKET");
    assertThat(advice.get("summary").asText()).contains("facts on (k) into 8, to match the 4 of");

    shop.paste(advice);
    Result after = shop.run("SELECT * FROM facts_by_k JOIN users ON k = id");

    assertThat(after.shufflesByKey()).as(after.plan()).isFalse();
    assertThat(after.rows()).isEqualTo(before.rows());
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "off"})
  void aHotKeyIsWarnedOfAndNotNamed(String mode) throws IOException {
    String events =
        shop.parquet(
            "events",
            "SELECT IF(id % 5 < 2, 'whale', string(id % 5000)) k FROM range(0, 50000, 1, 2)");
    String users = shop.parquet("users", "SELECT string(id) id FROM range(0, 5000, 1, 2)");
    shop.execute(
        """
        SET spark.evenkeel.mode=%s; SET spark.evenkeel.testing.minPieceRows=200;
        SET spark.evenkeel.showKeyValues.enabled=true; SET spark.sql.adaptive.coalescePartitions.enabled=false\
        """
            .formatted(mode));
    shop.run("SELECT * FROM %s LEFT JOIN %s ON k = id".formatted(events, users));

    assertThat(shop.onlyAdvice("BUCKET").toString())
        .containsPattern("A hot key has about (3[5-9]|4[0-4])[.%]")
        .doesNotContain("whale");
  }

  @Test
  void statisticsLetSparkPlanTheBroadcastOfAFilteredTable() throws IOException {
    shop.execute(
        """
        CREATE TABLE facts USING parquet AS SELECT id % 50000 k, rand(1) v FROM range(0, 100000, 1, 2);
        CREATE TABLE users USING parquet AS SELECT id, id % 1000 town, rand(2) w FROM range(0, 50000, 1, 2);
        SET spark.evenkeel.mode=off; SET spark.sql.autoBroadcastJoinThreshold=50KB\
        """);
    String query = "SELECT * FROM facts JOIN users ON k = id WHERE town = 3";
    Result before = shop.run(query);

    shop.paste(shop.onlyAdvice("STATISTICS"));
    Result after = shop.run(query);

    assertThat(before.shufflesByKey()).isTrue();
    assertThat(after.shufflesByKey()).as(after.plan()).isFalse();
    assertThat(after.rows()).isEqualTo(before.rows());
  }

  @Test
  void joinsAndFiltersThatNoLayoutWouldHelpGetNoAdvice() throws IOException {
    String table = shop.parquet("t", "SELECT id k, string(id) s FROM range(0, 5000, 1, 2)");
    Stream.of(
            "SELECT /*+ BROADCAST(b) */ * FROM %1$s a JOIN %1$s b ON a.k = b.k",
            "SELECT * FROM %1$s a JOIN %1$s b ON a.k + 1 = b.k * 2",
            "SELECT * FROM (SELECT k + 1 k FROM %1$s) a JOIN (SELECT k FROM %1$s UNION ALL SELECT 1) b USING (k)",
            "SELECT * FROM %s WHERE k > 1000",
            "SELECT * FROM %s WHERE k >= 0 AND s LIKE '%%77%%'",
            "SELECT * FROM %s WHERE k = 1 OR s = '2'")
        .forEach(query -> shop.run(query.formatted(table)));

    assertThat(shop.report("--min-saved=0")).contains("No change of layout would pay.");
  }

  @Test
  void aCurveOverFourTypesHoldsInEachPartitionAndKeepsEveryColumn() throws IOException {
    Path source = folder.resolve("so[u]rce");
    String rows =
        """
        SELECT IF(rand(1) < 0.3, NULL, date_add(DATE'2020-01-01', int(rand(2) * 900))) day,
          timestamp_seconds(rand(3) * 1e9) `at.time`, unhex(md5(string(id))) bytes,
          CAST(rand(4) * 100 AS DECIMAL(30, 5)) amount, map(id, array(id)) nested, concat('p', id % 2) part
        FROM range(0, 200000, 1, 2)\
        """;
    shop.session().sql(rows).write().partitionBy("part").parquet(source.toString());
    shop.session()
        .sql("SELECT 7 late, 'p1' part")
        .write()
        .mode("append")
        .partitionBy("part")
        .parquet(source.toString());
    shop.close();

    Workshop.evenkeel(
        List.of(
            "layout",
            "apply",
            "--path=" + source,
            "--cluster-by=day,at.time,bytes,amount",
            "--to-path=" + folder.resolve("copy")));
    shop.restart();

    String copy = "SELECT * FROM parquet.`%s` ".formatted(folder.resolve("copy"));
    Result all = shop.run(copy);
    assertThat(all.rows().rows()).isEqualTo(200_001);
    assertThat(shop.run(copy + "WHERE late = 7").rows().rows()).isEqualTo(1);
    for (String filter :
        List.of(
            "day = DATE'2022-06-01'",
            "`at.time` < timestamp_seconds(1e7)",
            "bytes < X'02'",
            "amount > 99")) {
      assertThat(shop.run(copy + "WHERE " + filter).rowsRead())
          .as(filter)
          .isBetween(1L, all.rowsRead() * 6 / 10);
    }
  }

  @Test
  @Timeout(180)
  void aKilledCopyLeavesNoTargetAndCanBeRunAgain() throws Exception {
    shop.parquet("source", "SELECT id k, sha2(string(id), 256) v FROM range(0, 300000, 1, 2)");
    Map<Path, String> source = Workshop.listing(folder.resolve("source"));
    Path target = folder.resolve("out/copy");
    List<String> arguments =
        List.of(
            "layout",
            "apply",
            "--path=" + folder.resolve("source"),
            "--bucket-by=k",
            "--buckets=64",
            "--to-path=" + target);

    Process process = launch(arguments);
    try {
      while (process.isAlive() && !holdsData(target.getParent().toFile())) {
        Thread.sleep(10);
      }
    } finally {
      process.destroyForcibly();
    }

    assertThat(process.waitFor()).as("the status after SIGKILL").isEqualTo(128 + 9);
    assertThat(target.getParent().toFile().list())
        .singleElement()
        .asString()
        .startsWith(".evenkeel-");
    assertThat(Workshop.listing(folder.resolve("source"))).isEqualTo(source);
    shop.close();
    assertThat(Workshop.evenkeel(arguments)).contains("Wrote 300,000 rows");
  }

  private Process launch(List<String> arguments) throws IOException {
    List<String> command = new ArrayList<>();
    command.add(ProcessHandle.current().info().command().orElseThrow());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-Djava.io.tmpdir=" + folder,
            "-cp",
            System.getProperty("java.class.path"),
            Main.class.getName()));
    command.addAll(arguments);
    return new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(folder.resolve("output").toFile())
        .start();
  }

  /** Unlike a walk, this does not fail when a folder is renamed under it. */
  private static boolean holdsData(File file) {
    File[] entries = file.listFiles();
    return entries == null
        ? file.getName().endsWith(".parquet") && file.length() > 0
        : Stream.of(entries).anyMatch(LayoutParquetTest::holdsData);
  }
}
