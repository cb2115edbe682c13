package io.evenkeel.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.cli.CapturedConsole;
import io.evenkeel.cli.SharedSpark;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TablesTest extends SharedSpark {
  private static final List<String> CLEAN =
      List.of("{\"id\":\"007\",\"n\":1}", "{\"id\":\"8\",\"n\":22}");

  private final CapturedConsole captured = new CapturedConsole();

  @TempDir Path folder;

  private List<String> rows(Path path, Map<String, String> types) {
    spark.session().catalog().dropTempView("t");
    new Tables(List.of("t=" + path), types).register(spark, captured.console());
    return spark.session().table("t").toJSON().collectAsList();
  }

  private List<String> rows(String name, String text) throws IOException {
    return rows(Files.writeString(folder.resolve(name), text), Map.of());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,n\n007,1\n8,22",
        "\uFEFFsep=;\r\nid;n\r\n007;1\r\n\r\n;\r\n8;22\r\n",
        "\n\"id\"\t\"n\"\t\n\"007\"\t\"1\"\t\n\"8\"\t\"22\"\t\n",
        "id, n\n007, 1\n8, 22\n"
      })
  void csvAsPeopleSaveItReadsLikeACleanOne(String text) throws IOException {
    assertThat(rows("t.csv", text)).isEqualTo(CLEAN);
    assertThat(captured.err()).contains("t.id is read as text, because of '007'");
  }

  @Test
  void readsDecimalCommas() throws IOException {
    assertThat(rows("t.csv", "id;price\n1;1234,50\n"))
        .containsExactly("{\"id\":1,\"price\":1234.50}");
  }

  @Test
  void readsGzip() throws IOException {
    Path file = folder.resolve("t.csv.gz");
    try (OutputStream out = new GZIPOutputStream(Files.newOutputStream(file))) {
      out.write("id,n\n007,1\n8,22\n".getBytes(UTF_8));
    }
    assertThat(rows(file, Map.of())).isEqualTo(CLEAN);
  }

  @Test
  void readsJsonInAnyLayoutAndKeepsEveryDigit() throws IOException {
    String record = "{\"a.b\":{\"c\":[12345678901234567890123,1]},\"d\":0.12345678901234567890}";
    assertThat(rows("t.json", "[\n" + record.replace(",", ",\n") + "\n]\n" + record))
        .containsExactly(record, record);
  }

  @Test
  void aTinyJsonFractionStaysAnExactDecimal() throws IOException {
    rows("t.json", "{\"a\":0.00000001,\"b\":1e-8}\n{\"a\":123456789012.12345678,\"b\":2}");

    assertThat(spark.session().table("t").schema().simpleString())
        .isEqualTo("struct<a:decimal(20,8),b:double>");
    assertThat(spark.session().sql("SELECT string(sum(a)) FROM t").first().getString(0))
        .isEqualTo("123456789012.12345679");
  }

  @Test
  void aHeaderAloneMakesAnEmptyTable() throws IOException {
    assertThat(rows("t.csv", "id,n\n")).isEmpty();
    assertThat(spark.session().table("t").columns()).containsExactly("id", "n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t.csv  | a,b~"x~y",2~3~           | line 4: the row has 1 fields
          t.csv  | a,b~1,2,3~               | line 2: the row has 3 fields
          t.csv  | a,b~1,2~3,"x~4,5~        | line 3: a quoted field
          t.csv  | a,b~1,2~a,b~             | line 3: the header is repeated
          t.csv  | a,A~1,2~                 | line 1: the header names 'A' twice
          t.csv  | Report~a;b~1;2~          | line 2: the row has 2 fields
          t.csv  | Report,~a,b~1,2~         | line 2: field 2 holds 'b'
          t.json | {"a":1}~{"a":2~{"a":3}   | line 2: Unexpected character
          t.json | {"a":1}~{"a":1,"a":2}    | line 2: Duplicate field
          t.json | {"a":1}~{"a":[1]}        | line 2: a is an array, but was a plain value
          t.json | {"a":1}~{"A":1}          | line 2: SQL cannot tell
          t.json | {"a":1}~7                | line 2: expected an object
          """)
  void aMalformedRecordFailsWithItsLine(String name, String text, String message) {
    assertThatThrownBy(() -> rows(name, text.replace('~', '\n')))
        .hasMessageContaining(name + ": " + message);
  }

  @Test
  void otherEncodingsAreRefused() throws IOException {
    Path file = Files.writeString(folder.resolve("t.csv"), "name\nZoë\n", ISO_8859_1);
    assertThatThrownBy(() -> rows(file, Map.of())).hasMessageContaining("not UTF-8");
  }

  @Test
  void aStatedTypeReplacesTheInferredOneAndIsChecked() throws IOException {
    Path file = Files.writeString(folder.resolve("t.csv"), "id,n\n007,1\n");

    assertThat(rows(file, Map.of("t.id", "INT", "t.n", "STRING")))
        .containsExactly("{\"id\":7,\"n\":\"1\"}");
    assertThat(captured.err()).isEmpty();
    assertThatThrownBy(() -> rows(file, Map.of("t.n", "DATE")))
        .hasMessageContaining("line 2: \"1\" in column n is no DATE");
  }
}
