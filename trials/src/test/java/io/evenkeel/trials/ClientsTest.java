package io.evenkeel.trials;

import static io.evenkeel.trials.Distribution.command;
import static io.evenkeel.trials.Distribution.jar;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.testing.TestSpark;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.network.TransportContext;
import org.apache.spark.network.server.TransportServer;
import org.apache.spark.network.shuffle.ExternalBlockHandler;
import org.apache.spark.network.util.MapConfigProvider;
import org.apache.spark.network.util.TransportConf;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The built jar on another patch release, through the programs that users start. */
@EnabledIfEnvironmentVariable(named = Distribution.VARIABLE, matches = ".+")
class ClientsTest {
  private static final String EXAMPLE =
      Path.of("..", "examples", "skewed_join.py").toAbsolutePath().toString();
  private static final Pattern ANSWER = Pattern.compile("rows, checksum: 2000000 -?\\d+");

  private static final String RECOVERED = "then equal: True left behind: []";

  private final Distribution spark = new Distribution();

  @AfterEach
  void stop() {
    spark.close();
  }

  @Test
  void pySparkAndSparkConnectGetOurJoinAndSparksRows() throws Exception {
    String off =
        spark
            .submit("spark-submit", jar("spark"), "--conf", "spark.evenkeel.mode=off", EXAMPLE)
            .output();
    String answer = ANSWER.matcher(off).results().findFirst().orElseThrow().group();
    assertThat(spark.submit("spark-submit", jar("spark"), EXAMPLE).output())
        .contains(answer, "EvenkeelHashJoin", "SKEW_SPLIT");

    assertThat(spark.connect(EXAMPLE).output()).contains(answer, "EvenkeelHashJoin", "SKEW_SPLIT");
  }

  @Test
  void sparkSqlGetsOurJoin() throws Exception {
    assertThat(rangeJoin(jar("spark"))).contains("pairs 11997", "EvenkeelRangeJoin");
  }

  @Test
  void aJarForAnotherLineNamesTheRightOneAndChangesNothing() throws Exception {
    assertThat(rangeJoin(jar("lines/3.5")))
        .contains("pairs 11997", "needs evenkeel-spark4.1_2.13", "BroadcastNestedLoopJoin");
  }

  @Test
  void aStandaloneClusterLosesExecutorsAndNoRows() throws Exception {
    String master =
        daemon("master.Master", "127.0.0.1", "--port", "0")
            .await("Starting Spark master at (spark://\\S+)\\s");
    // Two names for loopback, since Spark starts a speculative copy only on another host.
    for (String host : List.of("127.0.0.1", "localhost")) {
      daemon("worker.Worker", host, "--cores", "1", "--work-dir", host, master)
          .await("(Successfully registered)");
    }
    runsTheCommandLineOn(master, "");
    String home = "import pyspark; print(pyspark.__path__[0])";
    runsTheCommandLineOn(
        master, spark.start(Map.of(), List.of("python", "-c", home)).output().strip());
    // A worker's own shuffle service listens on every address, so the same server runs here, on
    // loopback.
    TransportConf conf = new TransportConf("shuffle", MapConfigProvider.EMPTY);
    try (TransportContext context =
            new TransportContext(conf, new ExternalBlockHandler(conf, null), true);
        TransportServer service = context.createServer("127.0.0.1", 0, List.of())) {
      String output =
          spark
              .submit(
                  "spark-submit",
                  jar("spark"),
                  "--master",
                  master,
                  "--conf",
                  "spark.serializer=org.apache.spark.serializer.KryoSerializer",
                  "--conf",
                  "spark.speculation=true",
                  "--conf",
                  "spark.speculation.efficiency.enabled=false",
                  "--conf",
                  "spark.shuffle.service.enabled=true",
                  "--conf",
                  "spark.shuffle.service.port=" + service.getPort(),
                  script("lose_executors.py"),
                  spark.folder().toString())
              .output();
      Stream.of("slow map", "slow piece", "dead map", "dead join", "dead piece")
          .forEach(moment ->
              assertThat(output).contains(moment + " happened: True equal: True SKEW_SPLIT"));
    }
  }

  @Test
  void executorsThatRegisterAfterPlanningGetAsManyTasksAsOnSpark() throws Exception {
    String cores = "40";
    String master =
        daemon("master.Master", "127.0.0.1", "--port", "0")
            .await("Starting Spark master at (spark://\\S+)\\s");
    // Without the spark.default.parallelism that submit() sets, Spark counts registered cores.
    Distribution.Program driver =
        spark.start(
            Map.of(),
            List.of(
                "spark-submit",
                "--master",
                master,
                "--jars",
                jar("spark"),
                "--conf",
                Distribution.EXTENSION,
                "--conf",
                "spark.ui.enabled=false",
                script("late_executors.py"),
                cores));
    assertThat(driver.await("planned with parallelism (\\d+)\\s")).isEqualTo("2");
    daemon("worker.Worker", "127.0.0.1", "--cores", cores, "--work-dir", "worker", master);

    String output = driver.output();
    assertThat(output).contains("equal: True EvenkeelHashJoin");
    MatchResult tasks =
        Pattern.compile("tasks off: (\\d+) on: (\\d+)")
            .matcher(output)
            .results()
            .findFirst()
            .orElseThrow();
    assertThat(Integer.parseInt(tasks.group(2)))
        .isGreaterThanOrEqualTo(Integer.parseInt(cores))
        .isGreaterThan(Integer.parseInt(tasks.group(1)) * 3 / 4);
  }

  @Test
  void aFullDiskFailsASpillClearlyAndLeavesNothing() throws Exception {
    assumeTrue(
        new ProcessBuilder("sh", "-c", "unshare -rm true").start().waitFor() == 0,
        "needs user namespaces");
    String disk = TestSpark.newDirectory().toString();
    // The small disk exists only for this one program.
    List<String> command =
        new ArrayList<>(
            List.of(
                "/usr/bin/unshare",
                "-rm",
                "sh",
                "-c",
                "mount -t tmpfs -o size=64m tmpfs \"$0\" && exec \"$@\"",
                disk));
    command.addAll(
        command(
            "spark-submit",
            jar("spark"),
            "--conf",
            "spark.local.dir=" + disk,
            script("full_disk.py"),
            disk));
    List<String> lines = spark.start(Map.of(), command).output().lines().toList();
    assertThat(lines)
        .filteredOn(line -> line.startsWith("failed:"))
        .hasSize(2)
        .allMatch(line ->
            line.matches(".*Evenkeel could not write the spill file .*No space left on device.*"));
    assertThat(lines)
        .filteredOn(line -> line.startsWith("then equal:"))
        .containsExactly(RECOVERED, RECOVERED);
  }

  private void runsTheCommandLineOn(String master, String sparkHome) throws Exception {
    Path script =
        Files.writeString(
            spark.folder().resolve("job.sql"),
            """
            SELECT concat('total ', sum(n)) FROM (
              SELECT rank() OVER (PARTITION BY k ORDER BY x.id) AS n
              FROM range(0, 900, 1, 2) x FULL JOIN keys ON x.id % 3 = k);
            SELECT operator FROM evenkeel_decisions()\
            """);
    Path keys = Files.writeString(spark.folder().resolve("keys.csv"), "k\n0\n1\n2\n");
    String launcher = Path.of("..", "evenkeel").toAbsolutePath().toString();
    assertThat(
            spark
                .start(
                    Map.of("JAVA_HOME", System.getProperty("java.home"), "SPARK_HOME", sparkHome),
                    List.of(
                        launcher,
                        "run",
                        script.toString(),
                        "--table",
                        "keys=" + keys,
                        "--master",
                        master))
                .output())
        .contains("total 135450", "EvenkeelHashJoin", "EvenkeelWindow");
  }

  private static String script(String name) {
    return Path.of("src", "test", "python", name).toAbsolutePath().toString();
  }

  private String rangeJoin(String jar) throws Exception {
    String join =
        "SELECT concat('pairs ', count(*)) FROM range(6000) a JOIN range(6000) b ON a.id BETWEEN b.id + 1 AND b.id + 2";
    return spark
        .submit(
            "spark-sql",
            jar,
            "--conf",
            "spark.sql.catalogImplementation=in-memory",
            "-e",
            join + "; EXPLAIN " + join)
        .output();
  }

  private Distribution.Program daemon(String name, String host, String... arguments)
      throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                "spark-class",
                "org.apache.spark.deploy." + name,
                "--host",
                host,
                "--webui-port",
                "0"));
    command.addAll(List.of(arguments));
    return spark.start(
        Map.of("SPARK_DAEMON_JAVA_OPTS", "-Dspark.master.rest.enabled=false"), command);
  }
}
