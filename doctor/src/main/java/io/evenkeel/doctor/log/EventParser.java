package io.evenkeel.doctor.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.SparkSettings;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** Reads events in Spark's JSON form into an application, and ignores those of other kinds. */
public final class EventParser {
  private static final String SQL = "org.apache.spark.sql.execution.ui.SparkListener";
  private static final String DECISION = "io.evenkeel.spark.report.JoinDecisionEvent";

  private interface Handler {
    void read(Json event) throws IOException;
  }

  private final Application application;
  private final Map<String, Handler> handlers = new HashMap<>();
  private int eventLength;

  public EventParser(Application application) {
    this.application = application;
    TaskEvents tasks = new TaskEvents(application);
    QueryEvents queries = new QueryEvents(application);
    handlers.put(
        "SparkListenerLogStart", json -> application.setSparkVersion(json.textOf("Spark Version")));
    handlers.put("SparkListenerApplicationStart", this::applicationStart);
    handlers.put("SparkListenerApplicationEnd", this::applicationEnd);
    handlers.put("SparkListenerEnvironmentUpdate", this::environment);
    handlers.put("SparkListenerExecutorAdded", this::executor);
    handlers.put("SparkListenerExecutorRemoved", this::executor);
    handlers.put("SparkListenerStageSubmitted", tasks::stageSubmitted);
    handlers.put("SparkListenerTaskStart", tasks::task);
    handlers.put("SparkListenerTaskEnd", tasks::task);
    handlers.put(SQL + "SQLExecutionStart", json -> queries.start(json, eventLength));
    handlers.put(SQL + "SQLAdaptiveExecutionUpdate", queries::replan);
    handlers.put(SQL + "SQLExecutionEnd", queries::end);
    handlers.put(SQL + "DriverAccumUpdates", queries::driverValues);
    handlers.put(DECISION, queries::decision);
  }

  /** What a line turned out to be. */
  enum Outcome {
    EVENT,
    BLANK,
    NO_EVENT
  }

  /** Whether events of that class matter. Spark logs its oldest ones without their package. */
  public boolean reads(Class<?> event) {
    return handlers.containsKey(event.getName()) || handlers.containsKey(event.getSimpleName());
  }

  public void accept(String event) throws IOException {
    byte[] bytes = event.getBytes(UTF_8);
    accept(bytes, 0, bytes.length);
  }

  /** Changes the application only once the whole event has been read, and overwrites the bytes. */
  Outcome accept(byte[] bytes, int offset, int length) throws IOException {
    String kind;
    try (Json json = new Json(bytes, offset, length)) {
      if (json.isBlank()) {
        return Outcome.BLANK;
      }
      String field = json.firstField();
      while (field != null && !field.equals("Event")) {
        field = json.nextField();
      }
      kind = field == null ? "" : json.text();
    }
    Handler handler = handlers.get(kind);
    if (handler != null) {
      eventLength =
          (kind.startsWith(SQL) ? MetricSieve.OF_PLANS : MetricSieve.OF_TASKS)
              .sift(bytes, offset, length);
      try (Json json = new Json(bytes, offset, eventLength)) {
        handler.read(json);
        if (json.hasMore()) {
          return Outcome.NO_EVENT;
        }
      }
    }
    return kind.isEmpty() ? Outcome.NO_EVENT : Outcome.EVENT;
  }

  private void applicationStart(Json json) throws IOException {
    Map<String, String> fields = json.texts(field -> field.startsWith("App "));
    String id = fields.getOrDefault("App ID", "");
    if (!application.id().isEmpty() && !application.id().equals(id)) {
      throw new BadLogException("a second application starts here; give each its own file");
    }
    application.start(id, fields.getOrDefault("App Name", ""));
  }

  private void applicationEnd(Json json) throws IOException {
    long time = 0;
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      time = field.equals("Timestamp") ? json.count() : time;
    }
    application.end(time);
  }

  private void environment(Json json) throws IOException {
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      if (field.equals("Spark Properties")) {
        application.setProperties(json.texts(SparkSettings::matters));
      }
    }
  }

  private void executor(Json json) throws IOException {
    String id = "";
    int cores = 0;
    for (String field = json.firstField(); field != null; field = json.nextField()) {
      if (field.equals("Executor ID")) {
        id = json.text();
      } else if (field.equals("Executor Info")) {
        for (String info = json.firstField(); info != null; info = json.nextField()) {
          cores = info.equals("Total Cores") ? json.smallCount() : cores;
        }
      }
    }
    application.setCores(id, cores);
  }
}
