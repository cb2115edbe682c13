package io.evenkeel.cli.output;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;

/** Tells whether writing to one path could change what is read from another. */
public final class Overlap {
  private Overlap() {}

  /** Whether one is the other or lies inside it, with links followed. */
  public static boolean between(Path one, Path other) {
    try {
      Path first = resolved(one.toAbsolutePath());
      Path second = resolved(other.toAbsolutePath());
      return first.startsWith(second) || second.startsWith(first);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The files that a query reads from this machine. */
  public static List<Path> localFiles(Dataset<?> query) {
    return local(Stream.of(query.inputFiles()).map(URI::create));
  }

  public static List<Path> local(Stream<URI> places) {
    return places.filter(uri -> "file".equals(uri.getScheme())).map(Path::of).toList();
  }

  /** With links followed, as far as the path exists. */
  private static Path resolved(Path path) throws IOException {
    Path parent = path.getParent();
    return Files.exists(path) || parent == null
        ? path.toRealPath()
        : resolved(parent).resolve(path.getFileName()).normalize();
  }
}
