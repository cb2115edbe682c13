package io.evenkeel.cli.output;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.util.ShutdownHookManager;

/** A file or folder that is written beside its destination, and appears there whole or never. */
public final class Staging implements AutoCloseable {
  private final Path destination;
  private final Path folder;

  public Staging(Path destination) throws IOException {
    this.destination = destination.toAbsolutePath();
    Path parent = Files.createDirectories(this.destination.getParent());
    // A rename is atomic only within one file system, which rules out the system's scratch folder.
    folder = Files.createTempDirectory(parent, ".evenkeel-");
    ShutdownHookManager.registerShutdownDeleteDir(folder.toFile());
  }

  /** Where to write. Nothing exists there yet. */
  public Path path() {
    return folder.resolve("new");
  }

  /** Moves what was written into place, unless something has appeared there. */
  public void publish() throws IOException {
    Files.move(path(), destination);
  }

  /** Moves what was written into place, over whatever is there. */
  public void replace() throws IOException {
    boolean involvesFolder = Files.isDirectory(path()) || Files.isDirectory(destination);
    if (involvesFolder && Files.exists(destination, LinkOption.NOFOLLOW_LINKS)) {
      // A rename replaces only a file with a file.
      Files.move(destination, folder.resolve("old"));
    }
    Files.move(path(), destination, StandardCopyOption.ATOMIC_MOVE);
  }

  @Override
  public void close() throws IOException {
    PathUtils.deleteDirectory(folder);
  }
}
