package io.evenkeel.doctor.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.evenkeel.core.decision.HotKey;
import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.change.QueryChange;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Forecast;
import io.evenkeel.doctor.diagnosis.Gain;
import io.evenkeel.doctor.diagnosis.OperatorReport;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.layout.Advice;
import io.evenkeel.doctor.layout.WorkloadAdvice;
import java.io.IOException;
import java.io.Writer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The report for programs. Fields may be added without a new version. */
public final class JsonReport {
  private static final int VERSION = 1;

  private JsonReport() {}

  public static void write(List<Diagnosis> diagnoses, Writer out) throws IOException {
    write(
        object("version", VERSION, "applications", each(diagnoses, JsonReport::application)), out);
  }

  public static void write(Change change, Writer out) throws IOException {
    write(
        object(
            "version", VERSION,
            "verdict", change.verdict(),
            "rowCountsDiffer", change.rowCountsDiffer(),
            "queries", each(change.queries(), JsonReport::queryChange),
            "unpairedQueries", each(change.unpaired(), QueryReport::id),
            "before", application(change.before()),
            "after", application(change.after())),
        out);
  }

  public static void write(WorkloadAdvice workload, Writer out) throws IOException {
    write(
        object(
            "version", VERSION,
            "applications", workload.applications(),
            "queries", workload.queries(),
            "queryMillis", workload.queryMillis(),
            "verdict", workload.verdict(),
            "notes", workload.notes(),
            "advice", each(workload.advice(), JsonReport::advice)),
        out);
  }

  private static Object advice(Advice advice) {
    return object(
        "kind", advice.kind(),
        "summary", advice.summary(),
        "tables", advice.tables(),
        "savedMillis", advice.savedMillis(),
        "evidence", advice.evidence(),
        "warnings", advice.warnings(),
        "statements", advice.steps().statements(),
        "commands", advice.steps().commands(),
        "settings", advice.steps().settings(),
        "copies", advice.steps().copies());
  }

  private static Object application(Diagnosis diagnosis) {
    return object(
        "name", diagnosis.name(),
        "id", diagnosis.id(),
        "sparkVersion", diagnosis.sparkVersion(),
        "verdict", diagnosis.verdict(),
        "lostMillis", diagnosis.lostMillis(),
        "notes", diagnosis.notes(),
        "operators", each(diagnosis.cases(), JsonReport::operator));
  }

  private static Object operator(Diagnosis.Case one) {
    OperatorReport operator = one.operator();
    Forecast evenkeel = operator.evenkeel();
    return object(
        "operator", operator.title(),
        "query", query(one.query()),
        "stage", one.query().stage(operator.stageId()).map(JsonReport::stage),
        "rows",
            operator
                .joinRows()
                .map(rows ->
                    object("left", rows.left(), "right", rows.right(), "output", rows.output())),
        "lostMillis", operator.lostMillis(),
        "findings", each(operator.findings(), JsonReport::finding),
        "evenkeel",
            object(
                "reason",
                evenkeel.reason(),
                "savings",
                evenkeel.savings(),
                "text",
                evenkeel.text(),
                "logged",
                evenkeel.isLogged()),
        "hotKeys", each(operator.hotKeys(), JsonReport::hotKey));
  }

  private static Object query(QueryReport query) {
    return object(
        "id",
        query.id(),
        "description",
        query.description(),
        "state",
        query.state(),
        "millis",
        query.millis());
  }

  private static Object stage(QueryReport.StageTimes stage) {
    return object(
        "id", stage.id(),
        "tasks", stage.tasks(),
        "millis", stage.millis(),
        "medianTaskMillis", stage.medianMillis(),
        "longestTaskMillis", stage.longestMillis(),
        "spread", stage.spread());
  }

  private static Object finding(Finding finding) {
    return object(
        "cause", finding.cause(),
        "headline", finding.cause().headline(),
        "needsAction", finding.needsAction(),
        "lostMillis", finding.lostMillis(),
        "evidence", finding.evidence(),
        "checks",
            each(
                finding.checks(),
                check ->
                    object(
                        "name", check.name(), "passed", check.passed(), "detail", check.detail())),
        "figures", finding.figures(),
        "fixes", each(finding.fixes(), JsonReport::fix));
  }

  private static Object fix(Fix fix) {
    return object(
        "kind",
        fix.kind(),
        "summary",
        fix.summary(),
        "sql",
        fix.sql(),
        "pyspark",
        fix.pyspark(),
        "gain",
        fix.gain().map(JsonReport::gain));
  }

  private static Object gain(Gain gain) {
    return object("lowMillis", gain.lowMillis(), "highMillis", gain.highMillis());
  }

  private static Object hotKey(HotKey key) {
    return object(
        "isNull", key.isNull(),
        "values", key.values(),
        "share", key.share(),
        "leftRows", key.leftRows(),
        "rightRows", key.rightRows(),
        "outputRows", key.outputRows());
  }

  private static Object queryChange(QueryChange change) {
    return object(
        "before", query(change.before()),
        "after", query(change.after()),
        "savedMillis", change.savedMillis(),
        "predictedGain", change.predictedGain().map(JsonReport::gain),
        "stagesBefore", each(change.before().stages(), JsonReport::stage),
        "stagesAfter", each(change.after().stages(), JsonReport::stage),
        "planChanges", change.planChanges(),
        "rowCounts",
            each(
                change.rowCounts(),
                count ->
                    object("of", count.of(), "before", count.before(), "after", count.after())));
  }

  /** Lazily, so that a long report is never in memory twice. */
  private static <T> Iterable<Object> each(List<T> items, Function<T, Object> toJson) {
    return () -> items.stream().map(toJson).iterator();
  }

  private static Object object(Object... namesAndValues) {
    Map<Object, Object> fields = new LinkedHashMap<>();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      fields.put(namesAndValues[i], namesAndValues[i + 1]);
    }
    return fields;
  }

  /** In ASCII, so that no character can steer a terminal or be lost in its encoding. */
  private static void write(Object document, Writer out) throws IOException {
    JsonGenerator json =
        new JsonFactory()
            .createGenerator(out)
            .useDefaultPrettyPrinter()
            .setHighestNonEscapedChar('~');
    write(document, json);
    json.writeRaw('\n');
    json.flush();
  }

  private static void write(@Nullable Object value, JsonGenerator json) throws IOException {
    if (value instanceof Map<?, ?> fields) {
      json.writeStartObject();
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        json.writeFieldName(field.getKey().toString());
        write(field.getValue(), json);
      }
      json.writeEndObject();
    } else if (value instanceof Iterable<?> items) {
      json.writeStartArray();
      for (Object item : items) {
        write(item, json);
      }
      json.writeEndArray();
    } else if (value instanceof Optional<?> optional) {
      write(optional.orElse(null), json);
    } else if (value instanceof OptionalLong optional) {
      json.writeObject(optional.isPresent() ? optional.getAsLong() : null);
    } else {
      json.writeObject(value instanceof Enum<?> code ? code.name() : value);
    }
  }
}
