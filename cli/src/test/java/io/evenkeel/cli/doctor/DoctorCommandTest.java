package io.evenkeel.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.cli.CapturedConsole;
import io.evenkeel.cli.Main;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.SparkSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The command on two real logs: a skewed join, and the same with the doctor's fix. */
@Tag("spark")
class DoctorCommandTest {
  private static final long ROWS = 160_000;
  private static final String MARKUP = "</pre><script>document.title=7*191</script>\u001b[2J";

  @TempDir static Path folder;

  private static String before;
  private static String after;

  private record Ran(int status, String out, String err) {
    JsonNode json() throws IOException {
      return new ObjectMapper().readTree(out);
    }
  }

  @BeforeAll
  static void runTheJobTwice() throws IOException {
    Ailment ailment =
        new Ailment(
            "",
            Cause.BELOW_THRESHOLD,
            "'%s', url, name".formatted(MARKUP),
            "events LEFT JOIN users ON hot_user = user_id",
            "",
            Map.of(SparkSettings.COALESCE, "false", SparkSettings.PARTITIONS, "16"));
    Fix fix;
    try (Clinic clinic = new Clinic(Map.of())) {
      clinic.createTables(ROWS, 1, List.of(ailment));
      Clinic.Visit visit = clinic.run(ailment);
      fix = clinic.diagnose(new Tolerance(0, 0)).apply(visit).findings().get(0).fixes().get(0);
      before = clinic.logs().toString();
    }
    try (Clinic clinic =
        new Clinic(
            Map.of(
                "spark.eventLog.compression.codec",
                "snappy",
                "spark.eventLog.rolling.enabled",
                "false"))) {
      clinic.createTables(ROWS, 1, List.of(ailment));
      clinic.run(ailment, fix);
      after = clinic.logs().toString();
    }
  }

  @Test
  void theTextHasTheCauseTheCheckAndTheFixButNoControlCharacter() {
    Ran ran = doctor(before, "--min-lost", "0");

    assertThat(ran.status()).isZero();
    assertThat(ran.out())
        .containsSubsequence(
            "1 finding",
            "\\u001b[2J",
            "BELOW_THRESHOLD",
            "threshold of 256 MB",
            "\nSET ",
            "\nspark.conf.set(",
            "With Evenkeel: SKEW_SPLIT")
        .doesNotContain("\u001b");
  }

  @Test
  void findingsCanFailAJob() {
    assertThat(doctor(before, "--min-lost", "0", "--fail-on", "any").status()).isEqualTo(1);
    assertThat(doctor(before, "--min-lost", "0", "--fail-on", "spill,below_threshold").status())
        .isEqualTo(1);
    assertThat(doctor(before, "--min-lost", "0", "--fail-on", "SPILL").status()).isZero();
    assertThat(doctor(before, "--min-lost", "3600", "--fail-on", "any").status()).isZero();
  }

  @Test
  void aFixIsCheckedAgainstTheRunBefore() throws IOException {
    JsonNode change = doctor(before, "--against", after, "--min-lost", "0", "--json").json();

    assertThat(change.at("/before/operators/0/findings/0/cause").asText())
        .isEqualTo("BELOW_THRESHOLD");
    assertThat(change.at("/after/operators/0/findings/0/cause").asText())
        .isEqualTo("ALREADY_SPLIT");
    assertThat(change.at("/queries/0/planChanges/SortMergeJoin(skew=true)").asInt()).isEqualTo(1);
    assertThat(change.at("/queries/0/rowCounts/0/after").asLong()).isEqualTo(ROWS);
    assertThat(doctor(before, "--against", after).out()).contains("Row counts are equal", "spread");
  }

  @Test
  void thePageOpensOfflineAndKeepsTheQueryAsText() throws Exception {
    Path page = folder.resolve("report.html");
    doctor(before, "--against", after, "--min-lost", "0", "--html", page.toString());

    assertThat(Files.readString(page)).doesNotContain("<script", "src=", "url(", "href=\"h");
    assertThat(Browser.open(page.toUri().toString(), "report"))
        .containsSubsequence(
            "<title>Evenkeel doctor",
            "Row counts are equal",
            "tasks before",
            "tasks after",
            "AQE's threshold: 256 MB",
            "5 × median",
            "Tasks over time",
            "<mark>SortMergeJoin")
        .contains("&lt;/pre&gt;&lt;script&gt;");
  }

  @Test
  void badArgumentsGetOneLine() throws IOException {
    String notes = Files.writeString(folder.resolve("notes.txt"), "precious").toString();

    assertRefused(doctor(notes), "notes.txt is no Spark event log");
    assertRefused(doctor(notes + ".gone"), "no such file or folder");
    assertRefused(doctor(before, "--html", notes), "ends in .html");
    assertRefused(doctor(before, "--fail-on", "SPIL"), "SPILL");
    assertThat(Path.of(notes)).hasContent("precious");
  }

  private static void assertRefused(Ran ran, String message) {
    assertThat(ran.status()).isEqualTo(2);
    assertThat(ran.out()).isEmpty();
    assertThat(ran.err().lines()).singleElement().asString().contains(message);
  }

  private static Ran doctor(String... arguments) {
    CapturedConsole captured = new CapturedConsole();
    int status =
        Main.run(
            captured.console(),
            Stream.concat(Stream.of("doctor"), Stream.of(arguments)).toArray(String[]::new));
    return new Ran(status, captured.out(), captured.err());
  }
}
