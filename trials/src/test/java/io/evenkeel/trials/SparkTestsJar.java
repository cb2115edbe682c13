package io.evenkeel.trials;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The queries and data that Spark's own tests use, read from their jar. */
final class SparkTestsJar {
  private static final FileSystem JAR = open();

  /** {@code -Dshare=N} takes every Nth file, and {@code -Dfiles=REGEX} those that match. */
  private static final int SHARE = Integer.getInteger("share", 1);

  private static final String FILES = System.getProperty("files", "");

  private SparkTestsJar() {}

  static Path path(String name) {
    return JAR.getPath(name);
  }

  static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<Path> sqlFiles(String folder, Pattern content) throws IOException {
    try (Stream<Path> all = Files.walk(path(folder))) {
      List<Path> files =
          all.filter(file ->
                  file.toString().matches(".*(" + FILES + ").*[.]sql")
                      && content.matcher(read(file)).find())
              .sorted()
              .toList();
      return IntStream.range(0, files.size())
          .filter(i -> i % SHARE == 0)
          .mapToObj(files::get)
          .toList();
    }
  }

  private static FileSystem open() {
    try {
      return FileSystems.newFileSystem(Path.of("target", "spark-tests.jar"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
