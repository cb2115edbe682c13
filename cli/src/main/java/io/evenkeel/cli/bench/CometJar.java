package io.evenkeel.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.output.Staging;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Fetches Comet on first use. Maven does it, so that the user's mirrors and proxies apply. */
final class CometJar {
  private static final String ARTIFACT = "comet-spark-spark4.1_2.13";
  private static final String VERSION = "1.2.0";

  private CometJar() {}

  static Path provide(Path cache, Console console) throws IOException, InterruptedException {
    String name = ARTIFACT + "-" + VERSION + ".jar";
    Path jar = cache.toAbsolutePath().resolve(name);
    if (Files.exists(jar)) {
      return jar;
    }
    console.note("fetching Comet " + VERSION + " with Maven");
    try (Staging staging = new Staging(jar)) {
      Path folder = Files.createDirectory(staging.path().resolveSibling("download"));
      Process maven =
          new ProcessBuilder(
                  "mvn",
                  "--quiet",
                  "--batch-mode",
                  "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy",
                  "-Dartifact=org.apache.datafusion:" + ARTIFACT + ":" + VERSION,
                  "-DoutputDirectory=" + folder)
              .directory(folder.toFile())
              .redirectErrorStream(true)
              .start();
      String log = new String(maven.getInputStream().readAllBytes(), UTF_8);
      if (maven.waitFor() != 0) {
        throw new UserError("Maven could not fetch Comet: " + log.lines().findFirst().orElse(""));
      }
      Files.move(folder.resolve(name), staging.path());
      staging.replace();
    }
    return jar;
  }
}
