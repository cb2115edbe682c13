package io.evenkeel.doctor;

import static io.evenkeel.doctor.FakeLog.MB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.evenkeel.doctor.change.Change;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.layout.LayoutAdvisor;
import io.evenkeel.doctor.log.BadLogException;
import io.evenkeel.doctor.report.HtmlReport;
import io.evenkeel.doctor.report.JsonReport;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Whatever happens to a log, the doctor gives a report or its own message. {@code -DfuzzRounds=N}
 * runs more rounds, and {@code -DfuzzLog=FILE} starts from a plain log of your own.
 */
class FuzzTest {
  private static final int ROUNDS = Integer.getInteger("fuzzRounds", 200);
  private static final List<String> CODECS = List.of("plain", "zstd", "lz4", "snappy", "lzf", "gz");
  private static final Pattern NUMBER = Pattern.compile("(?<=:\"?)\\d+");
  private static final Pattern PLAN_TEXT =
      Pattern.compile("(?<=\"(simpleString|nodeName|ReadSchema)\":\")[^\"\\\\]*");
  private static final List<String> ODD_VALUES =
      List.of(
          "0",
          "1",
          "-1",
          "2147483647",
          "9223372036854775807",
          "4611686018427387904",
          "1e400",
          "null",
          "[]",
          "{}",
          "true");
  private static final List<String> ODD_TEXTS =
      List.of(
          "",
          "[",
          "]",
          "(",
          ")",
          ", ",
          "#",
          "#1",
          " AS ",
          " OR ",
          "%s",
          "Window",
          "Union",
          "Filter",
          "BroadcastExchange",
          "CartesianProduct",
          "HashAggregate",
          "WriteFiles");

  @TempDir Path folder;

  @Test
  void damagedBytes() throws IOException {
    List<byte[]> logs = new ArrayList<>();
    for (String codec : CODECS) {
      logs.add(ReadingTest.compress(codec, original()));
    }
    int refused = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
      Random random = new Random(seed);
      byte[] bytes = logs.get(seed % logs.size()).clone();
      for (int i = random.nextInt(3); i >= 0; i--) {
        bytes[random.nextInt(random.nextBoolean() ? 40 : bytes.length)] = (byte) random.nextInt();
      }
      refused += isReported(bytes, seed) ? 0 : 1;
    }
    assertThat(refused).isBetween(ROUNDS / 4, ROUNDS - 1);
  }

  @Test
  void oddValuesPlansAndOrders() throws IOException {
    List<String> original = original().lines().toList();
    int[] plans =
        IntStream.range(0, original.size())
            .filter(i -> original.get(i).contains("sparkPlanInfo"))
            .toArray();
    int reported = 0;
    for (int seed = 0; seed < ROUNDS; seed++) {
      Random random = new Random(seed);
      List<String> lines = new ArrayList<>(original);
      for (int i = random.nextInt(4); i > 0; i--) {
        int line = plans[random.nextInt(plans.length)];
        lines.set(
            line, replaceOne(PLAN_TEXT, lines.get(line), random, text -> damage(text, random)));
      }
      for (int i = random.nextInt(8); i > 0; i--) {
        int line = random.nextInt(random.nextInt(4) == 0 ? 6 : lines.size());
        switch (random.nextInt(5)) {
          case 0 -> lines.remove(line);
          case 1 -> lines.add(random.nextInt(lines.size()), lines.get(line));
          default ->
              lines.set(
                  line,
                  replaceOne(NUMBER, lines.get(line), random, any -> pick(ODD_VALUES, random)));
        }
      }
      reported += isReported(String.join("\n", lines).getBytes(UTF_8), seed) ? 1 : 0;
    }
    assertThat(reported).isGreaterThan(ROUNDS / 2);
  }

  private static String original() throws IOException {
    String own = System.getProperty("fuzzLog");
    return own == null ? FakeLog.skewed(20 * MB, 150 * MB).text() : Files.readString(Path.of(own));
  }

  private boolean isReported(byte[] log, int seed) throws IOException {
    Path file = Files.write(folder.resolve("log"), log);
    try {
      List<Diagnosis> diagnoses = new Doctor(new Tolerance(0, 0), problem -> {}).diagnose(file);
      Change change = Change.between(diagnoses.get(0), diagnoses.get(0));
      StringWriter json = new StringWriter();
      JsonReport.write(change, json);
      assertThat(new ObjectMapper().readTree(json.toString()).get("rowCountsDiffer").asBoolean())
          .isFalse();
      assertThat(HtmlReport.page(change)).endsWith("</html>\n");
      JsonReport.write(LayoutAdvisor.advise(file, new Tolerance(0, 0), problem -> {}), json);
      return true;
    } catch (BadLogException refusal) {
      assertThat(refusal).hasMessageStartingWith(file.toString());
      return false;
    } catch (RuntimeException | IOException | AssertionError e) {
      throw new AssertionError("seed " + seed, e);
    }
  }

  private static String damage(String text, Random random) {
    int start = random.nextInt(text.length() + 1);
    int end = start + random.nextInt(text.length() - start + 1);
    return random.nextInt(3) == 0
        ? pick(ODD_TEXTS, random)
        : text.substring(0, start) + pick(ODD_TEXTS, random) + text.substring(end);
  }

  private static String replaceOne(
      Pattern pattern, String line, Random random, UnaryOperator<String> change) {
    List<MatchResult> matches = pattern.matcher(line).results().toList();
    if (matches.isEmpty()) {
      return line;
    }
    MatchResult match = pick(matches, random);
    return line.substring(0, match.start())
        + change.apply(match.group())
        + line.substring(match.end());
  }

  private static <T> T pick(List<T> items, Random random) {
    return items.get(random.nextInt(items.size()));
  }
}
