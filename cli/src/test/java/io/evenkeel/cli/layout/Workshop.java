package io.evenkeel.cli.layout;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.cli.CapturedConsole;
import io.evenkeel.cli.Main;
import io.evenkeel.cli.compare.Digest;
import io.evenkeel.cli.script.Script;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.cli.session.Scala;
import io.evenkeel.doctor.layout.LayoutSql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;

/** A user's loop: a Spark with Evenkeel that writes a log, advice on that log, and its steps. */
public final class Workshop implements AutoCloseable {
  /** What a query gave, its final plan, and what it read from files. */
  public record Result(Digest rows, String plan, long bytesRead, long rowsRead) {
    public boolean shufflesByKey() {
      return plan.contains("Exchange hashpartitioning");
    }
  }

  private static final String ICEBERG_BYTES = "totalDataFileSize";

  private final Path folder;
  private final Map<String, String> settings = new HashMap<>();
  private EmbeddedSpark spark;
  private Path logs;

  public Workshop(Path folder, Map<String, String> moreSettings) throws IOException {
    this.folder = folder;
    settings.put("spark.master", "local[2]");
    settings.put("spark.eventLog.enabled", "true");
    settings.put("spark.sql.warehouse.dir", folder.resolve("warehouse").toString());
    settings.put("spark.sql.shuffle.partitions", "8");
    settings.put("spark.sql.autoBroadcastJoinThreshold", "-1");
    // Vectored reads are not counted in a task's bytes.
    settings.put("spark.hadoop.parquet.hadoop.vectored.io.enabled", "false");
    settings.putAll(moreSettings);
    start();
  }

  public EmbeddedSpark spark() {
    return spark;
  }

  public SparkSession session() {
    return spark.session();
  }

  public void execute(String script) {
    Script.parse("script", script).statements().forEach(statement -> statement.submit(session()));
  }

  /** Writes a query's rows to a new folder, and returns that as a FROM clause takes it. */
  public String parquet(String name, String query, String... partitionColumns) {
    Path path = folder.resolve(name);
    session().sql(query).write().partitionBy(partitionColumns).parquet(path.toString());
    return "parquet.`%s`".formatted(path);
  }

  public Result run(String query) {
    AtomicLong bytes = new AtomicLong();
    AtomicLong rowsRead = new AtomicLong();
    SparkListener counter =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            bytes.addAndGet(end.taskMetrics().inputMetrics().bytesRead());
            rowsRead.addAndGet(end.taskMetrics().inputMetrics().recordsRead());
          }
        };
    Dataset<Row> rows = session().sql(query);
    Digest digest = spark.withListener(counter, () -> Digest.of(rows));
    SparkPlan plan = rows.queryExecution().executedPlan();
    // Iceberg's reads are not all counted, so it is charged with the whole of each file it opens.
    long icebergBytes =
        Scala.list(plan.collectLeaves()).stream()
            .filter(scan -> scan.metrics().contains(ICEBERG_BYTES))
            .mapToLong(scan -> scan.metrics().apply(ICEBERG_BYTES).value())
            .sum();
    return new Result(
        digest,
        plan.toString().split("== Initial Plan ==", -1)[0],
        icebergBytes > 0 ? icebergBytes : bytes.get(),
        rowsRead.get());
  }

  /** What {@code layout} prints for the log of this session so far. */
  public String report(String... options) {
    Stream<String> arguments = Stream.of("layout", logs.toString());
    return evenkeel(Stream.concat(arguments, Stream.of(options)).toList());
  }

  /** The advice of one kind, however little it saves. */
  public List<JsonNode> advice(String kind) throws IOException {
    return new ObjectMapper()
        .readTree(report("--json", "--min-saved=0"))
        .get("advice")
        .valueStream()
        .filter(advice -> advice.get("kind").asText().equals(kind))
        .toList();
  }

  public JsonNode onlyAdvice(String kind) throws IOException {
    List<JsonNode> advice = advice(kind);
    assertThat(advice).as("%s", report("--min-saved=0")).hasSize(1);
    return advice.get(0);
  }

  /** Runs the advice's statements and settings in this session. */
  public void paste(JsonNode advice) {
    advice.get("statements").forEach(statement -> execute(statement.asText()));
    set(advice);
  }

  /** Runs the advice's commands, and then what they print and its settings, in a new session. */
  public void apply(JsonNode advice) throws IOException {
    StringBuilder printed = new StringBuilder();
    close();
    for (JsonNode command : advice.get("commands")) {
      List<String> words = shellWords(command.asText());
      assertThat(words.get(0)).isEqualTo("./evenkeel");
      printed.append(evenkeel(words.subList(1, words.size())));
    }
    start();
    assertThat(printed).contains("equal the source's");
    execute(printed.toString());
    set(advice);
  }

  /** Starts a new session with a new log and an empty catalog. */
  public void restart() throws IOException {
    close();
    start();
  }

  /** The size and time of every file under a folder, to show that nothing there has changed. */
  public static Map<Path, String> listing(Path folder) throws IOException {
    Map<Path, String> files = new TreeMap<>();
    try (Stream<Path> tree = Files.walk(folder)) {
      for (Path file : tree.toList()) {
        files.put(file, Files.size(file) + " " + Files.getLastModifiedTime(file));
      }
    }
    return files;
  }

  @Override
  public void close() {
    spark.close();
  }

  private void start() throws IOException {
    logs = Files.createTempDirectory(folder, "logs");
    settings.put("spark.eventLog.dir", logs.toString());
    spark = new EmbeddedSpark(EmbeddedSpark.withEvenkeel(settings));
  }

  private void set(JsonNode advice) {
    advice
        .get("settings")
        .forEachEntry((key, value) -> execute(LayoutSql.set(key, value.asText())));
  }

  /** What a command prints. It must succeed. */
  public static String evenkeel(List<String> arguments) {
    CapturedConsole captured = new CapturedConsole();
    int status = Main.run(captured.console(), arguments.toArray(String[]::new));
    assertThat(status).as("%s: %s", arguments, captured.err()).isZero();
    return captured.out();
  }

  /** As a real shell takes a command line apart. */
  private static List<String> shellWords(String command) throws IOException {
    Process shell = new ProcessBuilder("sh", "-c", "printf '%s\\n' " + command).start();
    return new String(shell.getInputStream().readAllBytes(), UTF_8).lines().toList();
  }
}
