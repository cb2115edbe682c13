package io.evenkeel.trials;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import io.evenkeel.cli.layout.Copy;
import io.evenkeel.cli.layout.Source;
import io.evenkeel.cli.layout.Target;
import io.evenkeel.cli.layout.Workshop;
import io.evenkeel.cli.layout.Workshop.Result;
import io.evenkeel.doctor.layout.Layout;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The loop on Delta and Iceberg tables: first by the advised command, then by the statements. */
class LayoutFormatsTest extends LayoutTrial {
  private static final String SALES =
      """
      SELECT int(rand(1) * 4096) a, int(rand(2) * 4096) b,
        concat(sha2(string(id), 512), sha2(string(-id), 512)) note
      FROM range(0, 300000, 1, 2)\
      """;

  private static final List<String> FILTERS =
      List.of(
          "SELECT * FROM %s WHERE a BETWEEN 1500 AND 1540",
          "SELECT * FROM %s WHERE b BETWEEN 3000 AND 3040");

  @Test
  void aStoragePartitionedJoinHasNoExchange() throws IOException {
    shop.execute(
        """
        CREATE TABLE ice.db.events USING iceberg PARTITIONED BY (day)
          AS SELECT nullif(id % 5000, 7) user, id amount, int(id % 2) day FROM range(0, 20000, 1, 2);
        CREATE TABLE ice.db.`our-users` USING iceberg AS SELECT id, string(id) name FROM range(0, 4000, 1, 2)\
        """);
    String query =
        "SELECT amount, name FROM ice.db.events%s LEFT JOIN ice.db.`our-users%s` ON user = id";
    Result before = shop.run(query.formatted("", ""));
    JsonNode advice = shop.onlyAdvice("STORAGE_PARTITION");
    Map<Path, String> source = Workshop.listing(folder.resolve("ice/db/events"));

    shop.apply(advice);
    Result copied = shop.run(query.formatted("_by_user", "_by_id"));
    assertThat(Workshop.listing(folder.resolve("ice/db/events"))).isEqualTo(source);
    assertThat(describe("ice.db.events_by_user"))
        .contains("Part 0,day", "bucket(8, user)")
        .doesNotContain("unfinished");
    shop.paste(advice);
    Result inPlace = shop.run(query.formatted("", ""));

    assertThat(before.shufflesByKey()).isTrue();
    for (Result after : List.of(copied, inPlace)) {
      assertThat(after.shufflesByKey()).as(after.plan()).isFalse();
      assertThat(after.rows()).isEqualTo(before.rows());
    }
    assertThat(shop.advice("STORAGE_PARTITION")).isEmpty();
  }

  @Test
  void icebergIsClusteredByItsOwnCommands() throws IOException {
    shop.execute("CREATE TABLE ice.db.sales USING iceberg AS " + SALES);
    assertClusters("ice.db.sales", "ice.db.sales_clustered", folder.resolve("ice/db/sales"));
  }

  @Test
  void deltaIsClusteredByItsOwnCommands() throws IOException {
    Path path = folder.resolve("sales");
    shop.execute("CREATE TABLE delta.`%s` USING delta AS %s".formatted(path, SALES));
    assertClusters("delta.`%s`".formatted(path), "delta.`%s_clustered`".formatted(path), path);
    assertThat(describe("delta.`%s`".formatted(path))).contains("clusteringColumns");
  }

  @Test
  void aPartitionedDeltaTableKeepsItsPartitionsAndNotItsDeletedRows() throws IOException {
    shop.execute(
        """
        CREATE TABLE t USING delta PARTITIONED BY (day) TBLPROPERTIES ('delta.enableDeletionVectors' = true)
          AS SELECT id % 2 day, id % 100 v FROM range(0, 1000, 1, 1);
        DELETE FROM t WHERE v = 9\
        """);
    shop.run("SELECT * FROM t WHERE v = 3");
    JsonNode advice = shop.onlyAdvice("CLUSTER");
    assertThat(advice.get("statements").toString()).contains("ZORDER BY (v)", "=" + (32 << 20));
    shop.paste(advice);
    Result before = shop.run("SELECT * FROM t");

    shop.apply(advice);
    Path copy = folder.resolve("warehouse/t_clustered");

    assertThat(shop.run("SELECT * FROM delta.`%s`".formatted(copy)).rows())
        .isEqualTo(before.rows());
    assertThat(before.rows().rows()).isEqualTo(990);
    assertThat(copy.resolve("day=1")).isDirectory();
  }

  @Test
  void anIcebergCopyNeitherReplacesATableNorOverlapsItsSource() throws IOException {
    shop.execute("CREATE TABLE ice.db.t USING iceberg AS SELECT 1 k");
    Map<Path, String> before = Workshop.listing(folder.resolve("ice"));
    Source source = Source.named(shop.session(), "ice.db.t");
    Layout layout = new Layout.Buckets(List.of("k"), 2);

    for (String name : List.of("ice.db.t", "ice.db", "ice.db.t.data2", "ice.`db/t`.x", "other")) {
      assertThatThrownBy(() -> new Copy(shop.spark(), source, layout, Target.of("", name)).make())
          .hasMessageMatching(".*(replaces nothing|overlap the source|starts with ice).*");
    }
    assertThat(Workshop.listing(folder.resolve("ice"))).isEqualTo(before);
  }

  private void assertClusters(String table, String copy, Path files) throws IOException {
    List<Result> before = FILTERS.stream().map(query -> shop.run(query.formatted(table))).toList();
    JsonNode advice = shop.onlyAdvice("CLUSTER");
    Map<Path, String> source = Workshop.listing(files);

    shop.apply(advice);
    assertThat(Workshop.listing(files)).isEqualTo(source);
    shop.paste(advice);

    for (String clustered : List.of(copy, table)) {
      for (int i = 0; i < FILTERS.size(); i++) {
        Result after = shop.run(FILTERS.get(i).formatted(clustered));
        assertThat(after.rows()).isEqualTo(before.get(i).rows());
        assertThat(after.rows().rows()).isBetween(2700L, 3300L);
        assertThat(after.bytesRead()).isPositive().isLessThan(before.get(i).bytesRead() / 5);
      }
    }
  }

  private String describe(String table) {
    return shop.session().sql("DESCRIBE EXTENDED " + table).collectAsList().toString();
  }
}
