package io.evenkeel.cli.layout;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.evenkeel.cli.CapturedConsole;
import io.evenkeel.cli.Main;
import io.evenkeel.cli.SharedSpark;
import io.evenkeel.doctor.layout.Layout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a copy refuses, and that it then leaves all as it was. */
class CopyTest extends SharedSpark {
  @TempDir static Path folder;

  @BeforeAll
  static void writeTables() throws IOException {
    spark
        .session()
        .sql("SELECT id k, array(id) list, 1 day FROM range(0, 10, 1, 1)")
        .write()
        .partitionBy("day")
        .parquet(folder + "/t");
    Files.createSymbolicLink(folder.resolve("link"), folder.resolve("t"));
    Files.createDirectories(folder.resolve("delta/_delta_log"));
    Files.createDirectories(folder.resolve("delta/day=1"));
    Files.createDirectories(folder.resolve("ice/data"));
    Files.createFile(
        Files.createDirectories(folder.resolve("ice/metadata")).resolve("v1.metadata.json"));
  }

  @ParameterizedTest
  @CsvSource({
    "t, k, t/day=2, would change the source",
    "t, k, link/new, would change the source",
    "link, k, t/deep/new, would change the source",
    "t, nobody, new, no column 'nobody'",
    "t, list, new, is a array<bigint>",
    "t, DAY, new, already partitioned",
    "t, k K, new, given twice",
    "gone, k, new, no such file",
    "delta, k, new, give Delta's libraries",
    "delta/day=1, k, new, files are not its rows",
    "ice/data, k, new, files are not its rows"
  })
  void refusesWhatCouldLoseOrMisreadRows(String from, String columns, String to, String cause)
      throws IOException {
    Map<Path, String> before = Workshop.listing(folder);

    assertThatThrownBy(() -> copy(Source.atPath(spark.session(), folder + "/" + from), columns, to))
        .hasMessageContaining(cause);
    assertThat(Workshop.listing(folder)).isEqualTo(before);
  }

  @Test
  void publishesNothingIfTheChecksumDiffers() throws IOException {
    spark
        .session()
        .sql(
            "CREATE TEMP VIEW fickle AS SELECT *, reflect('java.util.UUID', 'randomUUID') u FROM parquet.`%s/t`"
                .formatted(folder));

    assertThatThrownBy(() -> copy(Source.named(spark.session(), "fickle"), "k", "out/new"))
        .hasMessageContainingAll("the copy has 10 rows", "nothing was written");
    assertThat(folder.resolve("out")).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource({
    "--path=@/t --cluster-by=k --to-path=@/t, replaces nothing",
    "--path=@/t --cluster-by=k --to-path=@, replaces nothing",
    "--path=@/t --cluster-by=k --to-path=@/link/../new, would misread",
    "--path=@/t --cluster-by=k --to-path=@/new[1], would misread",
    "--path=@/t --cluster-by=k --to-path=file:@/new, no URI",
    "--path=@/t --cluster-by=k --to-table=a;b, --to-table",
    "--path=@/t --cluster-by=k, where the copy goes",
    "--cluster-by=k --to-path=@/new, either --path or --table",
    "--path=@/t --bucket-by=k --to-path=@/new, with --buckets",
    "--path=@/t --bucket-by=k --buckets=0 --to-path=@/new, but got 0",
    "'--path=@/t --cluster-by=a,b,c,d,e --to-path=@/new', at most 4 columns",
    "--path=@/t --cluster-by=k --to-path=@/new --jars=@/gone.jar, no such file"
  })
  void refusesBadArgumentsInOneLine(String arguments, String cause) {
    CapturedConsole captured = new CapturedConsole();
    String line = "layout apply " + arguments.replace("@", folder.toString());

    assertThat(Main.run(captured.console(), line.split(" "))).isEqualTo(2);
    assertThat(captured.err().lines()).singleElement().asString().contains(cause);
  }

  private static void copy(Source source, String columns, String to) throws IOException {
    Layout layout = new Layout.Buckets(List.of(columns.split(" ")), 2);
    new Copy(spark, source, layout, Target.of(folder + "/" + to, "")).make();
  }
}
