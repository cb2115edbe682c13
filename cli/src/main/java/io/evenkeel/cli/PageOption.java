package io.evenkeel.cli;

import io.evenkeel.cli.doctor.HtmlFile;
import java.nio.file.Path;
import java.util.UUID;
import picocli.CommandLine.Option;

/** Where a command that runs queries both ways puts the doctor's report on them. */
final class PageOption {
  @Option(
      names = "--html",
      paramLabel = "FILE",
      description =
          "Where to write the doctor's report. Default: a new file in the temporary folder.")
  Path path =
      Path.of(
          System.getProperty("java.io.tmpdir"),
          "evenkeel-" + UUID.randomUUID().toString().substring(0, 8) + ".html");

  HtmlFile file() {
    return new HtmlFile(path);
  }
}
