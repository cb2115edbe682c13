package io.evenkeel.doctor.log;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.ProviderNotFoundException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.zip.ZipException;

/** Goes through the logs at a path, past those that cannot be read. */
public final class Logs {
  /** What is done with each log. */
  public interface Reader<T> {
    T read(EventLog log) throws IOException;
  }

  private Logs() {}

  /**
   * One result for each application, and at least one.
   *
   * @param path a log, a folder of logs, or the zip file that a history server gives out
   * @param onSkippedFile is told why a file in a folder of logs could not be read
   */
  public static <T> List<T> readEach(Path path, Reader<T> reader, Consumer<String> onSkippedFile)
      throws IOException {
    if (!path.toString().toLowerCase(Locale.ROOT).endsWith(".zip") || !Files.isRegularFile(path)) {
      return readAll(path, path, reader, onSkippedFile);
    }
    try (FileSystem zip = FileSystems.newFileSystem(path)) {
      return readAll(zip.getPath("/"), path, reader, onSkippedFile);
    } catch (ZipException | ProviderNotFoundException e) {
      throw new BadLogException(path + " is no whole zip file");
    }
  }

  private static <T> List<T> readAll(
      Path path, Path shownPath, Reader<T> reader, Consumer<String> onSkippedFile)
      throws IOException {
    List<EventLog> logs = LogFinder.find(path);
    List<T> results = new ArrayList<>();
    List<String> problems = new ArrayList<>();
    for (EventLog log : logs) {
      try {
        results.add(reader.read(log));
      } catch (BadLogException | AccessDeniedException | NoSuchFileException e) {
        if (logs.size() == 1) {
          throw e;
        }
        problems.add(describe(e));
      }
    }
    if (results.isEmpty()) {
      throw new BadLogException(
          shownPath
              + " holds no Spark event log that can be read"
              + (problems.isEmpty() ? "" : "; " + problems.get(0)));
    }
    problems.forEach(onSkippedFile);
    return results;
  }

  /** A shared folder holds other users' logs, and a log is renamed when its application ends. */
  private static String describe(IOException failure) {
    if (failure instanceof AccessDeniedException denied) {
      return "permission denied: " + denied.getFile();
    }
    return failure instanceof NoSuchFileException missing
        ? missing.getFile() + " is gone"
        : String.valueOf(failure.getMessage());
  }
}
