package io.evenkeel.cli.doctor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.evenkeel.cli.console.Console;
import io.evenkeel.cli.console.UserError;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Locale;

/** Where an HTML report goes. It replaces nothing but an earlier page, and appears whole. */
public final class HtmlFile {
  private final Path path;
  private final Path folder;

  /** Fails now, before any work is done, if the report must not or cannot be written there. */
  public HtmlFile(Path path) {
    this.path = path.toAbsolutePath();
    if (!path.toString().toLowerCase(Locale.ROOT).matches("(?s).*\\.html?")
        || Files.isDirectory(path)) {
      throw new UserError("--html needs a file whose name ends in .html, but got " + path);
    }
    folder = requireNonNull(this.path.getParent());
    if (!Files.isDirectory(folder)) {
      throw new UserError("no such folder: " + folder);
    }
  }

  public void write(String page, Console console) throws IOException {
    // A temporary file is for its owner's eyes only, which suits a report that may show key values.
    Path draft = Files.createTempFile(folder, ".evenkeel-", ".tmp");
    try {
      Files.write(draft, page.getBytes(UTF_8));
      Files.move(draft, path, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(draft);
    }
    console.out().flush();
    console.note("the report is in " + path);
  }
}
