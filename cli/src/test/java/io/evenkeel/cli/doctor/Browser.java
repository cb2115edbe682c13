package io.evenkeel.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.evenkeel.cli.session.EmbeddedSpark;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;

/** Headless Chromium, which can reach nothing but this machine. */
final class Browser {
  private static final Path SCREENSHOTS = Path.of("target", "screenshots").toAbsolutePath();

  private Browser() {}

  /**
   * The page's DOM once it has loaded. A screenshot is left under that name. The test is skipped
   * where there is no {@code chromium} on the path, except in CI.
   */
  static String open(String url, String name) throws IOException, InterruptedException {
    assumeTrue(isInstalled() || System.getenv("CI") != null, "chromium is not installed");
    Path profile = EmbeddedSpark.newScratchFolder();
    Path screenshot = Files.createDirectories(SCREENSHOTS).resolve(name + ".png");
    Files.deleteIfExists(screenshot);
    List<String> command =
        new ArrayList<>(
            List.of(
                "chromium",
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--no-proxy-server",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + profile,
                "--window-size=1200,1500",
                "--screenshot=" + screenshot,
                "--dump-dom",
                url));
    if (System.getProperty("user.name").equals("root")) {
      command.add(1, "--no-sandbox");
    }
    Path dom = profile.resolve("dom.html");
    Process chromium =
        new ProcessBuilder(command)
            .redirectOutput(dom.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertThat(chromium.waitFor(2, TimeUnit.MINUTES)).isTrue();
    } finally {
      chromium.destroyForcibly();
    }
    assertThat(screenshot).isNotEmptyFile();
    return Files.readString(dom);
  }

  private static boolean isInstalled() {
    return Pattern.compile(File.pathSeparator)
        .splitAsStream(System.getenv("PATH"))
        .anyMatch(folder -> Files.isExecutable(Path.of(folder, "chromium")));
  }
}
