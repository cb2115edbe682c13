package io.evenkeel.doctor;

import static io.evenkeel.doctor.FakeLog.MB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.github.luben.zstd.ZstdOutputStream;
import com.ning.compress.lzf.LZFOutputStream;
import io.evenkeel.doctor.diagnosis.Diagnosis;
import io.evenkeel.doctor.diagnosis.QueryReport;
import io.evenkeel.doctor.diagnosis.Tolerance;
import io.evenkeel.doctor.history.Application;
import io.evenkeel.doctor.history.Query;
import io.evenkeel.doctor.log.BadLogException;
import io.evenkeel.doctor.log.Logs;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.zip.GZIPOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import net.jpountz.lz4.LZ4BlockOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.SnappyOutputStream;

/**
 * The forms in which logs arrive. Each must give what the plain log gives, or one clear message.
 */
class ReadingTest {
  private static final int BLOCK_BYTES = 8192;

  @TempDir Path folder;

  private final List<String> skipped = new ArrayList<>();
  private String log;
  private Diagnosis expected;

  @BeforeEach
  void writeLog() throws IOException {
    log = FakeLog.skewed(20 * MB, 150 * MB).text();
    expected = diagnose(Files.writeString(folder.resolve("plain"), log));
    Files.delete(folder.resolve("plain"));
  }

  @Test
  void aLogThatIsRenamedWhileItsFolderIsReadIsSkipped() throws IOException {
    Path first = Files.writeString(folder.resolve("a"), log);
    Path running = Files.writeString(folder.resolve("b.inprogress"), log);

    List<Path> read =
        Logs.readEach(
            folder,
            one -> {
              one.replay(new Application(query -> {}));
              Files.move(running, folder.resolve("b"));
              return one.location();
            },
            skipped::add);

    assertThat(read).containsExactly(first);
    assertThat(skipped).containsExactly(running + " is gone");
  }

  @ParameterizedTest
  @ValueSource(strings = {"zstd", "lz4", "snappy", "lzf", "gz"})
  void everyCodecGivesTheSameWhateverTheFileIsCalled(String codec) throws IOException {
    assertThat(diagnose(write("app." + codec + ".inprogress", compress(codec, log))))
        .isEqualTo(expected);
    assertThat(diagnose(write("renamed.json", compress(codec, log)))).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"plain", "zstd", "lz4", "snappy", "lzf", "gz"})
  void aLogCutAnywhereIsReadUpToThere(String codec) throws IOException {
    byte[] whole = compress(codec, log);
    for (int percent = 40; percent < 96; percent += 5) {
      Diagnosis diagnosis =
          diagnose(write("cut", Arrays.copyOf(whole, whole.length * percent / 100)));

      assertThat(diagnosis.notes()).contains("The log ends before its application does.");
      assertThat(diagnosis.queries())
          .extracting(QueryReport::state)
          .containsExactly(Query.State.RUNNING);
    }
  }

  @Test
  void aLogSavedOnWindowsGivesTheSame() throws IOException {
    String saved = "\ufeff" + log.replace("\n", "\r\n\r\n").strip();

    assertThat(diagnose(write("app", saved.getBytes(UTF_8)))).isEqualTo(expected);
  }

  @Test
  void rolledPartsAreReadInTheOrderOfTheirNumbers() throws IOException {
    assertThat(diagnose(roll(12))).isEqualTo(expected);
    assertThat(diagnose(folder)).isEqualTo(expected);
  }

  @Test
  void aMissingOrCompactedPartIsNoted() throws IOException {
    Path rolled = roll(12);
    Files.delete(rolled.resolve("events_3_app-1.zstd"));
    assertThat(diagnose(rolled).notes())
        .containsExactly("Parts of this rolled log are missing: 1 of the first 12.");

    Files.copy(
        rolled.resolve("events_4_app-1.zstd"), rolled.resolve("events_4_app-1.zstd.compact"));
    assertThat(diagnose(rolled).notes())
        .first()
        .asString()
        .contains("compacted", "cannot be diagnosed");
  }

  @Test
  void aHistoryServersZipFileIsRead() throws IOException {
    Path zip = folder.resolve("eventLogs-app-1.zip");
    try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(zip))) {
      out.putNextEntry(new ZipEntry("eventlog_v2_app-1/events_1_app-1.zstd"));
      out.write(compress("zstd", log));
    }

    assertThat(diagnose(zip)).isEqualTo(expected);
  }

  @Test
  void aFolderGivesEachLogAndNamesWhatIsNone() throws IOException {
    write("app-1", log.getBytes(UTF_8));
    write("app-2.lz4", compress("lz4", log));
    write("notes.txt", "to do".getBytes(UTF_8));
    write(".app-1.crc", new byte[] {1});

    assertThat(new Doctor(Tolerance.DEFAULT, skipped::add).diagnose(folder))
        .containsExactly(expected, expected);
    assertThat(skipped).singleElement().asString().contains("notes.txt is no Spark event log");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "\n",
        "a,b\n1,2\n",
        "[{\"Event\":\"x\"}]",
        "{\"name\":1}\n",
        "{\n  \"Event\": \"x\"\n}\n",
        "PAR1\0\0",
        "{"
      })
  void anotherKindOfFileGetsOneMessage(String content) throws IOException {
    assertRefused(content, "no Spark event log");
  }

  @Test
  void damageIsNamedByItsLine() throws IOException {
    assertRefused(
        log.replaceFirst("\"Total Cores\"", "\"Total"), "line 2 is not whole and valid JSON");
    assertRefused(log + log.replace("app-1", "app-2"), "a second application starts here");
  }

  @Test
  void damagedCompressionIsNoCutOffLog() throws IOException {
    byte[] bytes = compress("lz4", log);
    bytes[bytes.length / 2] ^= 0x55;

    assertThatThrownBy(() -> diagnose(write("app", bytes))).hasMessageContaining("is damaged");
  }

  @Test
  void nestingIsReadUpToItsLimit() throws IOException {
    IntFunction<String> deeper =
        levels ->
            log.replace(
                    "\"sparkPlanInfo\":",
                    "\"sparkPlanInfo\":"
                        + "{\"nodeName\":\"Project\",\"children\":[".repeat(levels))
                .replace(
                    ",\"time\":1700000000000,", "]}".repeat(levels) + ",\"time\":1700000000000,");

    assertThat(diagnose(write("app", deeper.apply(990).getBytes(UTF_8))).problems())
        .isEqualTo(expected.problems());
    assertRefused(deeper.apply(1000), "line 5 is nested deeper than the limit of 2000 levels");
  }

  @Test
  void anEndlessLineIsRefusedAtItsLimit() throws IOException {
    Path file = folder.resolve("app");
    try (OutputStream out = new ZstdOutputStream(Files.newOutputStream(file))) {
      out.write("{\"Event\":\"".getBytes(UTF_8));
      for (int megabyte = 0; megabyte < 130; megabyte++) {
        out.write(new byte[1 << 20]);
      }
    }

    assertThatThrownBy(() -> diagnose(file))
        .hasMessageEndingWith("line 1 reaches the limit of 128 MB for one line");
  }

  @Test
  void aLogWithoutTaskEventsSaysThatItCannotTell() throws IOException {
    String filtered =
        log.lines().filter(line -> !line.contains("SparkListenerTask")).collect(joining("\n"));

    assertThat(diagnose(write("app", filtered.getBytes(UTF_8))).notes())
        .singleElement()
        .asString()
        .startsWith("This log cannot tell");
  }

  @Test
  void onlyTheWorstQueriesKeepTheirPictures() throws IOException {
    String many = new FakeLog(3, MB, MB).text().repeat(Examination.MAX_ILLUSTRATED_QUERIES + 5);
    Diagnosis diagnosis = diagnose(write("app", (log + many).getBytes(UTF_8)));

    assertThat(diagnosis.queries()).filteredOn(query -> query.plan().isEmpty()).hasSize(6);
    assertThat(diagnosis.cases().get(0)).isEqualTo(expected.cases().get(0));
  }

  /** Healthy logs of Spark 3.0 to 4.1, where the checkout has some beside it. */
  @Test
  void realLogsRaiseNoAlarm() throws IOException {
    Path logs = Path.of(System.getProperty("eventLogs", "../../shared/eventlogs"));
    assumeTrue(Files.isDirectory(logs));
    List<Diagnosis> diagnoses = new Doctor(Tolerance.DEFAULT, skipped::add).diagnose(logs);

    assertThat(skipped).allMatch(problem -> problem.contains(".tsv is no Spark event log"));
    assertThat(diagnoses)
        .flatMap(Diagnosis::cases)
        .isNotEmpty()
        .noneMatch(one -> one.operator().isNotable());
  }

  static byte[] compress(String codec, String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = compressing(codec, bytes)) {
      byte[] plain = text.getBytes(UTF_8);
      // Spark flushes as it goes.
      for (int start = 0; start < plain.length; start += BLOCK_BYTES) {
        out.write(plain, start, Math.min(BLOCK_BYTES, plain.length - start));
        out.flush();
      }
    }
    return bytes.toByteArray();
  }

  private static OutputStream compressing(String codec, OutputStream out) throws IOException {
    return switch (codec) {
      case "zstd" -> new ZstdOutputStream(out).setCloseFrameOnFlush(true);
      case "lz4" -> new LZ4BlockOutputStream(out, BLOCK_BYTES);
      case "snappy" -> new SnappyOutputStream(out);
      case "lzf" -> new LZFOutputStream(out).setFinishBlockOnFlush(true);
      case "gz" -> new GZIPOutputStream(out, true);
      default -> out;
    };
  }

  private Path roll(int parts) throws IOException {
    Path rolled = Files.createDirectory(folder.resolve("eventlog_v2_app-1"));
    Files.createFile(rolled.resolve("appstatus_app-1"));
    List<String> lines = log.lines().toList();
    for (int part = 0; part < parts; part++) {
      String text =
          String.join(
              "\n", lines.subList(lines.size() * part / parts, lines.size() * (part + 1) / parts));
      Files.write(
          rolled.resolve("events_%s_app-1.zstd".formatted(part + 1)),
          compress("zstd", text + "\n"));
    }
    return rolled;
  }

  private void assertRefused(String content, String message) throws IOException {
    Path file = write("app", content.getBytes(UTF_8));
    assertThatThrownBy(() -> diagnose(file))
        .isInstanceOf(BadLogException.class)
        .hasMessageContainingAll(file.toString(), message);
  }

  private Path write(String name, byte[] bytes) throws IOException {
    return Files.write(folder.resolve(name), bytes);
  }

  private Diagnosis diagnose(Path path) throws IOException {
    return new Doctor(Tolerance.DEFAULT, skipped::add).diagnose(path).get(0);
  }
}
