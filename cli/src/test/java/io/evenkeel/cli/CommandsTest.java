package io.evenkeel.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The commands from their arguments to their exit status. A {@code @} stands for the folder. */
@Tag("slow")
class CommandsTest {
  private static final String USERS = "--table users=@/users.csv";

  @TempDir Path folder;

  private record Ran(int status, String out, String err) {
    void assertFailedWith(String... causes) {
      assertThat(status).isEqualTo(Main.FAILED);
      assertThat(out).isEmpty();
      assertThat(err.lines()).singleElement().asString().contains(causes);
    }
  }

  @BeforeEach
  void writeUsers() throws IOException {
    Files.writeString(folder.resolve("users.csv"), "id,name\n1,\"a\u001b[2J\nb\"\n20,\n");
  }

  private Ran run(String sql, String arguments) throws IOException {
    Files.writeString(folder.resolve("job.sql"), sql);
    CapturedConsole captured = new CapturedConsole();
    String[] args =
        Arrays.stream(arguments.split(" "))
            .map(argument -> argument.replace("@", folder.toString()))
            .toArray(String[]::new);
    return new Ran(Main.run(captured.console(), args), captured.out(), captured.err());
  }

  @Test
  void runPrintsValuesAsText() throws IOException {
    Ran ran = run("SET x=id; SELECT * FROM users ORDER BY ${x} DESC", "run @/job.sql " + USERS);

    assertThat(ran.err()).isEmpty();
    assertThat(ran.out().lines())
        .containsExactly("id  name", "--  -------------", "20  NULL", " 1  a\\u001b[2J\\nb");
  }

  @Test
  void runPrintsNothingWhenALaterStatementFails() throws IOException {
    run("SELECT 1;\n\nSELECT * FROM nobody", "run @/job.sql")
        .assertFailedWith("job.sql:3", "`nobody` cannot be found", "line 3");
  }

  @Test
  void runReportsBadArgumentsInOneLine() throws IOException {
    run("SELECT 1", "run @/job.sql --table t=@/gone.csv").assertFailedWith("no such", "gone.csv");
    run("SELECT 1", "run @/gone.sql").assertFailedWith("no such", "gone.sql");
    run("-- nothing", "run @/job.sql").assertFailedWith("has no statement");
    run("SELEC 1", "run @/job.sql").assertFailedWith("Syntax error", "SELEC");
  }

  @Test
  void runReplacesItsOutputOnlyWhenToldToAndOnlyOnSuccess() throws IOException {
    Path output = Files.writeString(folder.resolve("out.csv"), "precious");
    String arguments = "run @/job.sql --output @/out.csv";

    run("SELECT 1", arguments).assertFailedWith("--overwrite");
    run("SELECT 1 DIV id FROM range(9)", arguments + " --overwrite")
        .assertFailedWith("DIVIDE_BY_ZERO");
    assertThat(output).hasContent("precious");

    run("SELECT '007' AS id, 'a,\"b' AS note", arguments + " --overwrite");
    assertThat(output).hasContent("id,note\n007,\"a,\"\"b\"\n");
    assertThat(folder.toFile().list()).containsOnly("job.sql", "users.csv", "out.csv");
  }

  @Test
  void runNeverReplacesAnInput() throws IOException {
    Files.createSymbolicLink(folder.resolve("link.csv"), folder.resolve("users.csv"));
    String arguments = "run @/job.sql --overwrite --output ";

    run("SELECT 1", arguments + "@/link.csv " + USERS).assertFailedWith("would change the input");
    run("SELECT * FROM csv.`" + folder + "/users.csv`", arguments + "@/users.csv")
        .assertFailedWith("would change the input");
  }

  @Test
  void runReadsBackTheFoldersItWrites() throws IOException {
    run("SELECT id FROM range(4)", "run @/job.sql --output @/a[1].parquet");
    run("SELECT id + 1 AS id FROM t", "run @/job.sql --table t=@/a[1].parquet --output @/b.orc");
    run("SELECT sum(id) AS total FROM t", "run @/job.sql --table t=@/b.orc --output @/c.json");

    assertThat(folder.resolve("c.json")).hasContent("{\"total\":10}");
  }

  @Test
  void compareSwitchesTheModeWhateverTheScriptSets() throws IOException {
    Ran ran =
        run(
            """
            SET spark.evenkeel.mode=off; SET spark.evenkeel.enabled=false; SET spark.sql.autoBroadcastJoinThreshold=-1;
            CREATE TEMP VIEW t AS SELECT id FROM range(0, 100, 1, 2);
            SELECT * FROM t a JOIN t b ON a.id = b.id;
            SELECT '${spark.evenkeel.mode}';
            """,
            "compare @/job.sql --html @/report.html");

    assertThat(folder.resolve("report.html"))
        .content()
        .contains("ON a.id = b.id", "+1 EvenkeelHashJoin", "The join's tasks after");
    assertThat(ran.err())
        .contains("job.sql:1: spark.evenkeel.mode is ignored", "spark.evenkeel.enabled is ignored");
    assertThat(ran.out())
        .containsSubsequence(
            "job.sql:3",
            "0 of 1 on Evenkeel",
            "1 of 1 on Evenkeel",
            "rows are equal",
            "job.sql:4",
            "DIFFER in their values");
    assertThat(ran.status()).isEqualTo(Main.ROWS_DIFFER);
  }

  @Test
  void comparesReportTrustsNoCountOfAJoinThatRanInTwoStages() throws IOException {
    run(
        """
        SET spark.sql.autoBroadcastJoinThreshold=-1; SET spark.evenkeel.testing.minPieceRows=200;
        SELECT k, max(a.id + b.id) FROM (SELECT id, IF(id % 2 = 0, 7, id) AS k FROM range(0, 9000, 1, 4)) a
        JOIN range(9000) b ON k = b.id GROUP BY k
        """,
        "compare @/job.sql --html @/report.html");

    assertThat(folder.resolve("report.html"))
        .content()
        .contains("SKEW_SPLIT")
        .doesNotContain("DIFFER");
  }

  @Test
  void compareSaysWhenOnlyFloatsDiffer() throws IOException {
    Ran ran =
        run(
            "SELECT 1, CAST(length('${spark.evenkeel.mode}') AS DOUBLE)",
            "compare @/job.sql --html @/report.html");

    assertThat(ran.out()).contains("only in floating-point values");
    assertThat(ran.status()).isEqualTo(Main.ROWS_DIFFER);
  }

  @Test
  void compareRefusesAWriteBeforeRunningAnything() throws IOException {
    run("SELECT raise_error('ran');\nCREATE TABLE t USING parquet AS SELECT 1", "compare @/job.sql")
        .assertFailedWith("job.sql:2", "refuses");
  }

  @Test
  void aMasterThatIsMisspeltOrDownIsRefusedAtOnce() throws IOException {
    run("SELECT 1", "run @/job.sql --master yarn")
        .assertFailedWith("--master", "spark://HOST:PORT");
    int port;
    try (ServerSocket closed = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = closed.getLocalPort();
    }
    run("SELECT 1", "run @/job.sql --master spark://127.0.0.1:" + port)
        .assertFailedWith("no master answers");
  }

  @Test
  void benchMeasuresInAWorkerAndMakesOnlyTheTablesItNeeds() throws IOException {
    Ran ran =
        run(
            "",
            "bench --scale 0.001 --queries *explosion --peers none --runs 1 --heap 600m"
                + " --data @/data --json @/bench.json");

    assertThat(ran.status()).isEqualTo(Main.OK);
    assertThat(folder.resolve("data/scale-0.001-seed-1").toFile().list()).containsOnly("people");
    JsonNode evenkeel =
        new ObjectMapper()
            .readTree(folder.resolve("bench.json").toFile())
            .at("/queries/0/engines/evenkeel");
    assertThat(evenkeel.at("/runs").size()).isEqualTo(1);
    assertThat(evenkeel.at("/runs/0/result/rows").asLong()).isPositive();
    assertThat(evenkeel.at("/runs/0/joins/total").asInt()).isEqualTo(1);
    assertThat(evenkeel.at("/worstLoad").asDouble()).isBetween(1.0, 32.0);
  }

  @Test
  void benchReportsTheSizeOfAWrittenTableAndReadsItsRowsBack() throws IOException {
    Ran ran =
        run(
            "",
            "bench --scale 0.001 --queries plain_uniform write_* --peers none --runs 1 --heap 600m"
                + " --conf spark.sql.files.minPartitionNum=2 --data @/data --json @/bench.json");

    assertThat(ran.status()).isEqualTo(Main.OK);
    assertThat(ran.out()).containsPattern("MB / files[^$]*write_whale +\\d+[.]\\d / \\d+");
    JsonNode queries =
        new ObjectMapper().readTree(folder.resolve("bench.json").toFile()).at("/queries");
    JsonNode selected = queries.at("/0/engines/evenkeel");
    JsonNode written = queries.at("/1/engines/evenkeel");
    assertThat(selected.at("/output").isNull()).isTrue();
    assertThat(written.at("/runs/0/result")).isEqualTo(selected.at("/runs/0/result"));
    assertThat(written.at("/runs/0/joins/total").asInt()).isEqualTo(1);
    assertThat(written.at("/output/bytes").asLong())
        .isGreaterThan(written.at("/runs/0/result/rows").asLong());
    assertThat(queries.at("/2/engines/evenkeel/output/files").asInt()).isGreaterThanOrEqualTo(8);
  }
}
