package io.evenkeel.doctor;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.log.EventParser;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.stream.IntStream;

/**
 * The log of one query that joins {@code events} to {@code users}, in the form that Spark writes.
 * Tests set its fields to get sizes that no quick run could reach.
 */
public final class FakeLog {
  public static final long MB = SparkSettings.MB;

  private static final String SQL = "org.apache.spark.sql.execution.ui.SparkListener";
  private static final int ROW_BYTES = 64;
  private static final int MAPPERS = 100;
  private static final int JOIN_STAGE = 2;
  private static final int OUTPUT = 1;
  private static final int LEFT = 100;
  private static final int RIGHT = 200;
  private static final List<String> SHUFFLE_METRICS =
      List.of(
          "records read",
          "local bytes read",
          "shuffle records written",
          "shuffle bytes written",
          "data size");

  /** One task of the join. By default its time and output follow from its bytes. */
  public static final class JoinTask {
    public long leftBytes;
    public long rightBytes;
    public long extraRows;
    public long extraMillis;
    public long gcMillis;
    public String host = "a";

    /** Empty for a task that never ends. */
    public String endReason = "Success";
  }

  public final Map<String, String> settings = new HashMap<>();
  public final List<JoinTask> tasks = new ArrayList<>();
  public final List<Map<String, Object>> decisions = new ArrayList<>();
  public String version = "4.1.0";
  public String description = "collect at Job.java:1";
  public String printedPlan = "";
  public String error = "";
  public String operator = "SortMergeJoin";
  public String joinType = "LeftOuter";
  public String key = "user_id";
  public boolean adaptive = true;
  public int slots = 50;

  /** The lines of the operators above the join, the lowest first. */
  public final List<String> above = new ArrayList<>();

  /** Into how many tasks AQE has cut the first partition. */
  public int pieces = 1;

  private final List<Object> events = new ArrayList<>();
  private long time;

  /** A join whose partitions all have those sizes. */
  public FakeLog(int partitions, long leftBytes, long rightBytes) {
    for (int i = 0; i < partitions; i++) {
      JoinTask task = new JoinTask();
      task.leftBytes = leftBytes;
      task.rightBytes = rightBytes;
      tasks.add(task);
    }
  }

  /** Fifty partitions, of which the first has its own size on the left. */
  public static FakeLog skewed(long medianBytes, long hotBytes) {
    FakeLog log = new FakeLog(50, medianBytes, 5 * MB);
    log.tasks.get(0).leftBytes = hotBytes;
    return log;
  }

  public Diagnosis diagnose() throws IOException {
    return diagnose(text());
  }

  public static Diagnosis diagnose(String text) throws IOException {
    Examination examination = new Examination(Tolerance.DEFAULT, 0);
    EventParser parser = new EventParser(examination.application());
    for (String line : text.lines().toList()) {
      parser.accept(line);
    }
    return examination.diagnosis(List.of());
  }

  public String text() throws IOException {
    events.clear();
    time = 1_700_000_000_000L;
    event("SparkListenerLogStart", "Spark Version", version);
    event(
        "SparkListenerExecutorAdded",
        "Executor ID",
        "1",
        "Executor Info",
        object("Total Cores", slots));
    event(
        "SparkListenerEnvironmentUpdate",
        "Spark Properties",
        object("spark.hadoop.password", "secret"));
    event("SparkListenerApplicationStart", "App Name", "nightly", "App ID", "app-1");
    event(
        SQL + "SQLExecutionStart",
        "executionId",
        0,
        "description",
        description,
        "physicalPlanDescription",
        printedPlan,
        "sparkPlanInfo",
        plan(),
        "time",
        time,
        "modifiedConfigs",
        settings);
    mapStage(0, LEFT, tasks.stream().mapToLong(task -> task.leftBytes).sum());
    mapStage(1, RIGHT, tasks.stream().skip(pieces - 1L).mapToLong(task -> task.rightBytes).sum());
    events.addAll(decisions);
    event(
        SQL + "DriverAccumUpdates",
        "executionId",
        0,
        "accumUpdates",
        List.of(List.of(LEFT + 10, 1), List.of(LEFT + 11, pieces)));
    joinStage();
    if (tasks.stream().noneMatch(task -> task.endReason.isEmpty())) {
      event(
          SQL + "SQLExecutionEnd",
          "executionId",
          0,
          "time",
          time,
          "errorMessage",
          error,
          "queryId",
          "new in 4.3");
      event("SparkListenerApplicationEnd", "Timestamp", time);
    }
    StringBuilder text = new StringBuilder();
    ObjectMapper mapper = new ObjectMapper();
    for (Object event : events) {
      text.append(mapper.writeValueAsString(event)).append('\n');
    }
    return text.toString();
  }

  public static Map<String, Object> object(Object... namesAndValues) {
    Map<String, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fields.put((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return fields;
  }

  private Object plan() {
    String name = operator + (pieces > 1 ? "(skew=true)" : "");
    Object top =
        node(
            name,
            " [%s#1L], [id#3L], %s".formatted(key, joinType),
            List.of(metric("number of output rows", OUTPUT)),
            side("events", key, 1, LEFT),
            side("users", "id", 3, RIGHT));
    for (String line : above) {
      int nameEnd = line.indexOf(' ');
      top = node(line.substring(0, nameEnd), line.substring(nameEnd), List.of(), top);
    }
    return adaptive ? node("AdaptiveSparkPlan", " isFinalPlan=true", List.of(), top) : top;
  }

  private Object side(String table, String column, int columnId, int firstMetric) {
    Map<String, Object> scan =
        node(
            "Scan parquet db." + table,
            "[%s#%sL,note#%s] Batched: true".formatted(column, columnId, columnId + 1),
            List.of());
    scan.put(
        "metadata",
        object(
            "Location",
            "InMemoryFileIndex(1 paths)[file:/" + table + "]",
            "Format",
            "Parquet",
            "ReadSchema",
            "struct<%s:bigint,note:string>".formatted(column)));
    List<Object> metrics =
        IntStream.range(0, SHUFFLE_METRICS.size())
            .mapToObj(i -> metric(SHUFFLE_METRICS.get(i), firstMetric + i))
            .toList();
    Object read =
        node(
            "Exchange",
            " hashpartitioning(%s#%sL, %s), ENSURE_REQUIREMENTS, [plan_id=9]"
                .formatted(column, columnId, tasks.size() - pieces + 1),
            metrics,
            scan);
    if (pieces > 1) {
      List<Object> splits =
          List.of(
              metric("number of skewed partitions", firstMetric + 10),
              metric("number of skewed partition splits", firstMetric + 11));
      read =
          node(
              "AQEShuffleRead",
              " skewed",
              splits,
              node("ShuffleQueryStage", " 0", List.of(), read));
    }
    return node(
        "Sort", " [%s#%sL ASC NULLS FIRST], false, 0".formatted(column, columnId), List.of(), read);
  }

  private void mapStage(int stage, int firstMetric, long bytes) {
    submit(stage, MAPPERS);
    for (int index = 0; index < MAPPERS; index++) {
      long share = (bytes + index) / MAPPERS;
      long rows = (bytes / ROW_BYTES + index) / MAPPERS;
      List<Object> updates =
          List.of(
              update(firstMetric, 2, rows),
              update(firstMetric, 3, share),
              update(firstMetric, 4, 2 * share));
      end(stage, info(stage, index, "a", time, time + 1000, updates), "Success", object());
    }
    time += 1000;
  }

  private void joinStage() {
    submit(JOIN_STAGE, tasks.size());
    PriorityQueue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(slots, time));
    for (int index = 0; index < tasks.size(); index++) {
      JoinTask task = tasks.get(index);
      long launch = freeAt.remove();
      long finish = launch + 50 * (task.leftBytes + task.rightBytes) / MB + task.extraMillis;
      freeAt.add(finish);
      event(
          "SparkListenerTaskStart",
          "Stage ID",
          JOIN_STAGE,
          "Task Info",
          info(JOIN_STAGE, index, task.host, launch, 0, List.of()));
      if (!task.endReason.isEmpty()) {
        long leftRows = task.leftBytes / ROW_BYTES;
        long rightRows = task.rightBytes / ROW_BYTES;
        List<Object> updates =
            List.of(
                object(
                    "ID",
                    OUTPUT,
                    "Name",
                    "number of output rows",
                    "Update",
                    String.valueOf(leftRows + task.extraRows)),
                update(LEFT, 0, leftRows),
                update(LEFT, 1, task.leftBytes),
                update(RIGHT, 0, rightRows),
                update(RIGHT, 1, task.rightBytes));
        Object usage =
            object(
                "JVM GC Time",
                task.gcMillis,
                "Shuffle Read Metrics",
                object(
                    "Total Records Read",
                    leftRows + rightRows,
                    "Local Bytes Read",
                    task.leftBytes + task.rightBytes));
        end(
            JOIN_STAGE,
            info(JOIN_STAGE, index, task.host, launch, finish, updates),
            task.endReason,
            usage);
        time = Math.max(time, finish);
      }
    }
  }

  private void submit(int stage, int taskCount) {
    Object rdd =
        object(
            "Scope",
            "{\"id\":\"1\",\"name\":\"%s\"}"
                .formatted(stage == JOIN_STAGE ? operator : "Exchange"));
    event(
        "SparkListenerStageSubmitted",
        "Stage Info",
        object("Stage ID", stage, "Number of Tasks", taskCount, "RDD Info", List.of(rdd)),
        "Properties",
        object("spark.sql.execution.id", "0"));
  }

  private void end(int stage, Object info, String reason, Object usage) {
    event(
        "SparkListenerTaskEnd",
        "Stage ID",
        stage,
        "Task End Reason",
        object("Reason", reason),
        "Task Info",
        info,
        "Task Metrics",
        usage);
  }

  private void event(String kind, Object... fields) {
    Map<String, Object> event = object("Event", kind);
    event.putAll(object(fields));
    events.add(event);
  }

  private static Object info(
      int stage, int index, String host, long launch, long finish, List<Object> updates) {
    return object(
        "Task ID",
        stage * 100_000 + index,
        "Index",
        index,
        "Launch Time",
        launch,
        "Executor ID",
        host,
        "Host",
        host,
        "Finish Time",
        finish,
        "Accumulables",
        updates);
  }

  private static Object update(int firstMetric, int metric, long value) {
    return object(
        "ID",
        firstMetric + metric,
        "Name",
        SHUFFLE_METRICS.get(metric),
        "Update",
        String.valueOf(value));
  }

  private static Object metric(String name, int id) {
    return object("name", name, "accumulatorId", id);
  }

  private static Map<String, Object> node(
      String name, String arguments, List<Object> metrics, Object... children) {
    return object(
        "nodeName",
        name,
        "simpleString",
        name + arguments,
        "children",
        List.of(children),
        "metrics",
        metrics);
  }
}
