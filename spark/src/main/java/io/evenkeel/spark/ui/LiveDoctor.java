package io.evenkeel.spark.ui;

import io.evenkeel.doctor.Examination;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.log.EventParser;
import io.evenkeel.spark.interop.SparkUi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkFirehoseListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.util.JsonProtocol;

/**
 * Examines queries as they run. Events take the same way as those of a log, through Spark's JSON,
 * so the findings are the same.
 */
public final class LiveDoctor extends SparkFirehoseListener {
  /** With those that lost most, as many as a page can show. */
  private static final int MAX_LATEST_QUERIES = 50;

  private final Examination examination;
  private final EventParser parser;

  /** It is added to an application that has already started, and so catches up on that first. */
  public LiveDoctor(SparkContext context, Tolerance tolerance) {
    examination = new Examination(tolerance, MAX_LATEST_QUERIES);
    Application application = examination.application();
    parser = new EventParser(application);
    application.setSparkVersion(context.version());
    application.start(context.applicationId(), context.appName());
    Map<String, String> settings = new HashMap<>(SparkUi.settings(context));
    settings.keySet().removeIf(key -> !SparkSettings.matters(key));
    application.setProperties(settings);
    SparkUi.coresByExecutor(context).forEach(application::setCores);
  }

  @Override
  public void onEvent(SparkListenerEvent event) {
    if (parser.reads(event.getClass())) {
      String json = JsonProtocol.sparkEventToJsonString(event);
      synchronized (this) {
        try {
          parser.accept(json);
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }

  public synchronized Diagnosis diagnosis() {
    examination.application().advanceTo(System.currentTimeMillis());
    return examination.diagnosis(List.of());
  }
}
