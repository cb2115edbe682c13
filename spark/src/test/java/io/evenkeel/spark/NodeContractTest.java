package io.evenkeel.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.spark.aggregate.EvenkeelAggregate;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.testing.Run;
import io.evenkeel.testing.SqlTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.spark.sql.execution.LocalLimitExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Our plan nodes behave as the Scala case classes that Spark expects. */
@Tag("smoke")
class NodeContractTest extends SqlTest {
  private static final Path SOURCES = Path.of(System.getProperty("sources"), "main", "java");

  private List<SparkPlan> everyNode() {
    view("l", "SELECT IF(id % 2 = 0, 7, id) AS k, id AS a FROM range(0, 2000, 1, 2)");

    return Stream.of(
            "SELECT count(*) FROM l JOIN p ON a < p.k",
            "SELECT id, max(string(a)) FROM l JOIN p ON a = id GROUP BY id",
            "SELECT max(n) FROM (SELECT avg(a) OVER (PARTITION BY k ORDER BY a DESC) AS n FROM l)",
            "SELECT count(*) FROM big JOIN (SELECT * FROM p WHERE k = 1) USING (id)",
            "SELECT /*+ BROADCAST(y) */ count(*) FROM l x JOIN p y ON x.k = y.k AND a BETWEEN id AND id + 3",
            "SELECT l.k, sum(a + n) FROM l JOIN (SELECT k, count(*) n FROM l GROUP BY k) g ON l.k = g.k AND a > n GROUP BY l.k",
            "SELECT /*+ BROADCAST(y) */ count(*) FROM l x JOIN l y ON x.k = y.k")
        .flatMap(query -> Run.of(spark.sql(query)).nodes(SparkPlan.class).stream())
        .filter(node -> node.nodeName().startsWith("Evenkeel"))
        // Spark takes no two last halves of a sort-based aggregate for the same, and ours follows
        // it.
        .filter(node -> !(node.children().head() instanceof EvenkeelAggregate))
        .toList();
  }

  @Test
  void everyNodeCopiesComparesSerializesAndExplains() {
    parquetView("p", "SELECT id % 3 AS k, id FROM range(0, 600, 1, 1)");
    parquetView("big", "SELECT xxhash64(id) % 90000 AS id FROM range(0, 9000, 1, 1)");
    List<SparkPlan> nodes = everyNode();
    List<SparkPlan> twins = everyNode();
    assertThat(nodes.stream().map(node -> node.getClass().getSimpleName()).distinct())
        .containsExactlyInAnyOrder(
            "EvenkeelAggregate",
            "EvenkeelSort",
            "EvenkeelExchange",
            "EvenkeelPack",
            "EvenkeelHashJoin",
            "EvenkeelInput",
            "EvenkeelMerge",
            "EvenkeelKeyFilter",
            "EvenkeelSkip",
            "EvenkeelSpread",
            "EvenkeelSearchJoin",
            "EvenkeelVectorPack",
            "EvenkeelWindow",
            "EvenkeelBroadcastJoin");
    for (int i = 0; i < nodes.size(); i++) {
      SparkPlan node = nodes.get(i);
      assertThat(node.getClass().getConstructors())
          .singleElement()
          .matches(constructor -> constructor.getParameterCount() == node.productArity());
      assertThat(node.clone()).isNotSameAs(node).isEqualTo(node).hasSameHashCodeAs(node);
      assertThat(node.sameResult(twins.get(i))).as("%s and %s", node, twins.get(i)).isTrue();

      SparkPlan changed = Plans.mapChildren(node, child -> new LocalLimitExec(1, child));
      assertThat(changed).isNotEqualTo(node).hasSameClassAs(node);
      assertThat(Plans.children(changed)).allMatch(LocalLimitExec.class::isInstance);
      assertThat(changed.logicalLink()).isEqualTo(node.logicalLink());

      assertThat(SerializationUtils.roundtrip(node).output()).isEqualTo(node.output());
      assertThat(node.verboseStringWithOperatorId()).contains(node.nodeName());
      assertThat(node.toJSON()).contains(node.getClass().getName());
      assertThat(node.simpleString(25)).doesNotStartWith("!");
    }
  }

  @Test
  void onlyTheInteropPackageNamesScalaTypes() throws IOException {
    try (Stream<Path> files = Files.walk(SOURCES)) {
      List<Path> others =
          files
              .filter(Files::isRegularFile)
              .filter(file -> !file.getParent().endsWith("interop"))
              .toList();
      assertThat(others).isNotEmpty();
      for (Path file : others) {
        assertThat(Files.readString(file)).as("%s", file).doesNotContain("import scala.");
      }
    }
  }
}
