package io.evenkeel.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.evenkeel.cli.script.Script;
import io.evenkeel.cli.script.Statement;
import io.evenkeel.cli.session.EmbeddedSpark;
import io.evenkeel.cli.session.Resources;
import io.evenkeel.doctor.Doctor;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.SparkSettings;
import java.io.IOException;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;

/** A stock Spark on two cores that writes an event log, runs ailments and tries their fixes. */
final class Clinic implements AutoCloseable {
  /** Also a system property, to keep the logs. */
  private static final String LOG_FOLDER = "spark.eventLog.dir";

  private static final long STALL_MILLIS = 5000;

  /**
   * @param rows the count and checksum of the result
   * @param millis with all the statements of a fix
   */
  record Visit(String label, String rows, long millis) {}

  private final EmbeddedSpark spark;
  private int visits;

  Clinic(Map<String, String> launchSettings) {
    Map<String, String> settings = new HashMap<>(launchSettings);
    settings.put("spark.master", "local[2]");
    settings.put(SparkSettings.BROADCAST, "-1");
    settings.put("spark.eventLog.enabled", "true");
    settings.put(
        LOG_FOLDER, System.getProperty(LOG_FOLDER, EmbeddedSpark.newScratchFolder().toString()));
    spark = new EmbeddedSpark(settings);
  }

  SparkSession session() {
    return spark.session();
  }

  /** The folder that holds the log, of which every finished query has been written. */
  Path logs() {
    return spark.withProgress("waiting", () -> Path.of(session().conf().get(LOG_FOLDER)));
  }

  /** Makes those of the tables in {@code tables.sql} that the queries read. */
  void createTables(long rows, long seed, List<Ailment> ailments) {
    String queries = ailments.stream().map(Ailment::sql).collect(joining(" "));
    String script =
        Resources.text(Clinic.class, "tables.sql")
            .orElseThrow()
            .replace("${rows}", String.valueOf(rows))
            .replace("${seed}", String.valueOf(seed));
    for (Statement statement : Script.parse("tables.sql", script).statements()) {
      if (queries.contains(statement.text().replaceFirst("(?s).*CREATE TABLE (\\w+).*", "$1"))) {
        statement.submit(session());
      }
    }
  }

  Visit run(Ailment ailment) {
    return run(ailment, "", ailment.sql());
  }

  Visit run(Ailment ailment, Fix fix) {
    int hint = fix.kind() == Fix.Kind.HINT ? fix.sql().indexOf("/*+") : fix.sql().length();
    return run(ailment, fix.sql().substring(0, hint), ailment.sqlWith(fix));
  }

  /** Runs a query as it is, with no checksum on top. */
  Visit collect(String query, Map<String, String> settings) {
    return visit(
        query, settings, "", session -> String.valueOf(session.sql(query).collectAsList().size()));
  }

  /** From the log as it stands, which is still being written. */
  Function<Visit, QueryReport> diagnose(Tolerance tolerance) throws IOException {
    List<QueryReport> queries =
        new Doctor(tolerance, problem -> {})
            .diagnose(logs()).stream()
                .filter(
                    diagnosis -> diagnosis.id().equals(session().sparkContext().applicationId()))
                .flatMap(diagnosis -> diagnosis.queries().stream())
                .toList();
    return visit ->
        queries.stream()
            .filter(query -> query.description().equals(visit.label()))
            .findFirst()
            .orElseThrow();
  }

  static void execute(SparkSession session, String script) {
    if (!script.isBlank()) {
      Script.parse("fix", script).statements().forEach(statement -> statement.submit(session));
    }
  }

  static String checksum(SparkSession session, String query) {
    return session
        .sql("SELECT count(*), sum(CAST(hash(*) AS BIGINT)) FROM (%s)".formatted(query))
        .first()
        .toString();
  }

  private Visit run(Ailment ailment, String preparation, String query) {
    if (ailment.cause() != Cause.WRITE_SKEW) {
      return visit(query, ailment.settings(), preparation, session -> checksum(session, query));
    }
    String target = EmbeddedSpark.newScratchFolder().resolve("rows").toString();
    Visit write =
        visit(
            query,
            ailment.settings(),
            preparation,
            session -> {
              session.sql(query).write().parquet(target);
              return "";
            });
    return new Visit(
        write.label(),
        checksum(session(), "SELECT * FROM parquet.`%s`".formatted(target)),
        write.millis());
  }

  private Visit visit(
      String query,
      Map<String, String> settings,
      String preparation,
      Function<SparkSession, String> action) {
    SparkSession session = session().newSession();
    settings.forEach(session.conf()::set);
    session
        .udf()
        .register("stall", waiting(() -> LockSupport.parkNanos(1_000_000)), DataTypes.IntegerType);
    session.udf().register("collect_garbage", waiting(System::gc), DataTypes.IntegerType);
    // As spark-sql and the Thrift server do, so that the log has the query's text.
    String label = "%s -- %s".formatted(query, ++visits);

    long start = System.nanoTime();
    execute(session, preparation);
    session.sparkContext().setJobDescription(label);
    String rows = action.apply(session);
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - start);

    session.sparkContext().setJobDescription(null);
    session.catalog().clearCache();
    return new Visit(label, rows, millis);
  }

  private interface Pastime extends Runnable, Serializable {}

  private static UDF1<String, Integer> waiting(Pastime pastime) {
    return any -> {
      for (long end = System.currentTimeMillis() + STALL_MILLIS;
          System.currentTimeMillis() < end; ) {
        pastime.run();
      }
      return 0;
    };
  }

  @Override
  public void close() {
    spark.close();
  }
}
