package io.evenkeel.core.settings;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.evenkeel.core.decision.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;

/** Generates docs/settings.md from the code, and fails if the page differs. */
class SettingsPageTest {
  private static final String UPDATE = "mvn test -pl core -Dtest=SettingsPageTest -DupdateDocs";
  private static final Path PAGE = Path.of("..", "docs", "settings.md");

  @Test
  void thePageIsCurrent() throws IOException {
    if (System.getProperty("updateDocs") != null) {
      Files.writeString(PAGE, page());
    }
    assertThat(Files.readString(PAGE)).as("Run: %s", UPDATE).isEqualToNormalizingNewlines(page());
  }

  private static String page() {
    return """
    # Settings and reasons

    <!-- Generated from the code by: %s -->

    The only setting that you need is `spark.sql.extensions=io.evenkeel.EvenkeelExtension`. Those
    below can be changed at any time with `SET`. A misspelt key or value is logged as a warning at
    the next query and listed in `EXPLAIN`, with the nearest valid one.

    | Setting | Default | Meaning |
    |---|---|---|
    %s

    ## Reasons

    Every join gets one of these. [Decisions](decisions.md) says where to find it.

    | Reason | Meaning |
    |---|---|
    %s
    """
        .formatted(
            UPDATE,
            Setting.ALL.stream()
                .map(setting ->
                    "| `%s` | `%s` | %s |"
                        .formatted(setting.key(), setting.defaultText(), setting.description()))
                .collect(joining("\n")),
            Arrays.stream(Reason.values())
                .map(reason -> "| `%s` | %s |".formatted(reason, reason.explanation()))
                .collect(joining("\n")));
  }
}
