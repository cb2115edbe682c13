package io.evenkeel.doctor.layout;

import static io.evenkeel.doctor.FakeLog.MB;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.doctor.FakeLog;
import io.evenkeel.doctor.diagnosis.Tolerance;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Advice on sizes, versions and names that no quick run could have. */
class LayoutAdvisorTest {
  @TempDir Path folder;

  @Test
  void bothSidesGetTheCountThatFitsTheLarger() throws IOException {
    Advice advice = advise(large().text()).advice().get(0);

    assertThat(advice.summary())
        .isEqualTo("Bucket db.events on (user_id) into 256 and db.users on (id) into 256.");
    assertThat(advice.warnings()).isEmpty();
    assertThat(advice.steps().commands().get(1))
        .isEqualTo(
            "./evenkeel layout apply --path=file:/users --bucket-by=id --buckets=256"
                + " --to-path=/users_by_id --to-table=db.users_by_id");
  }

  @Test
  void savingsAddUpOverLogsAndTheLargestComesFirst() throws IOException {
    String once = large().text();
    String often = once.replace("events", "visits").replace("users", "guests");
    WorkloadAdvice workload = advise(once, often, often);

    assertThat(workload.advice())
        .map(advice -> advice.tables().get(0))
        .containsExactly("db.visits", "db.events");
    assertThat(workload.advice().get(0).savedMillis())
        .isBetween(
            2 * workload.advice().get(1).savedMillis() - 1,
            2 * workload.advice().get(1).savedMillis() + 1);
  }

  @Test
  void evenkeelsExchangeIsNotChargedAtSparksRate() throws IOException {
    String onSpark = large().text();
    String onEvenkeel = onSpark.replace("\"Exchange", "\"EvenkeelExchange");

    // 360 million rows in 44,000 MB, on 50 slots.
    assertThat(advise(onSpark).advice().get(0).savedMillis()).isEqualTo(10_381);
    assertThat(advise(onEvenkeel).advice().get(0).savedMillis()).isEqualTo(830);
  }

  @Test
  void aSmallJoinGetsNoAdvice() throws IOException {
    WorkloadAdvice workload = advise(new FakeLog(8, MB, MB).text());

    assertThat(workload.advice()).isEmpty();
    assertThat(workload.verdict()).endsWith("No change of layout would pay.");
  }

  @Test
  void aHotKeyGetsAWarning() throws IOException {
    FakeLog log = large();
    log.tasks.get(0).leftBytes = 5100 * MB;

    assertThat(advise(log.text()).advice().get(0).warnings())
        .singleElement()
        .asString()
        .contains("20% of the rows of db.events", "straggler");
  }

  @Test
  void bucketsThatWouldUndoASplitByAqeAreNotAdvised() throws IOException {
    FakeLog log = large();
    log.pieces = 80;
    WorkloadAdvice workload = advise(log.text());

    assertThat(workload.advice()).isEmpty();
    assertThat(workload.notes()).singleElement().asString().contains("straggler");
  }

  @Test
  void aTableInAMetastoreIsCopiedByName() throws IOException {
    FakeLog log = large();
    log.settings.put("spark.sql.catalogImplementation", "hive");

    assertThat(advise(log.text()).advice().get(0).steps().commands().get(0))
        .contains("--table=db.events ", "--conf=spark.sql.catalogImplementation=hive");
  }

  @ParameterizedTest
  @CsvSource({"3.2.4, 0", "3.3.4, 3", "3.5.1, 4"})
  void icebergGetsTheSettingsOfItsSparkAndNoSecret(String version, int settings)
      throws IOException {
    FakeLog log = large();
    log.version = version;
    log.settings.put("spark.sql.catalog.ice.type", "rest");
    log.settings.put("spark.sql.catalog.ice.token", "secret");
    WorkloadAdvice workload =
        advise(
            log.text()
                .replaceAll(
                    "Scan parquet (db\\.\\w+)(\\[.*?]) Batched: true",
                    "BatchScan ice.$1$2 ice.$1 (branch=null) [filters=, groupedBy=]")
                .replace("Scan parquet ", "BatchScan ice."));

    assertThat(workload.advice())
        .flatMap(advice -> advice.steps().settings().keySet())
        .hasSize(settings);
    assertThat(workload.toString())
        .contains(settings == 0 ? "needs Spark 3.3" : "--conf=spark.sql.catalog.ice.type=rest")
        .doesNotContain("secret");
  }

  @ParameterizedTest
  @ValueSource(strings = {"a; DROP TABLE b", "${env:HOME}", "a */ b", "a\\u001b"})
  void aNameThatCannotBeQuotedReachesNoStatement(String name) throws IOException {
    WorkloadAdvice workload = advise(large().text().replace("db.events", "db." + name));

    assertThat(workload.advice()).flatMap(Advice::tables).containsExactly("db.users");
    assertThat(workload.notes()).singleElement().asString().contains("cannot be quoted");
  }

  @Test
  void aKeyThatIsComputedIsNotBucketed() throws IOException {
    String log =
        large().text().replace("hashpartitioning(user_id#1L", "hashpartitioning(abs(user_id#1L)");

    assertThat(advise(log).advice()).flatMap(Advice::tables).containsExactly("db.users");
  }

  private static FakeLog large() {
    return new FakeLog(200, 100 * MB, 10 * MB);
  }

  private WorkloadAdvice advise(String... logs) throws IOException {
    for (int i = 0; i < logs.length; i++) {
      Files.writeString(folder.resolve("log" + i), logs[i]);
    }
    return LayoutAdvisor.advise(folder, new Tolerance(500, 0), problem -> {});
  }
}
