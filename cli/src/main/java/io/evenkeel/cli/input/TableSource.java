package io.evenkeel.cli.input;

import io.evenkeel.cli.console.UserError;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** One {@code --table} option: a file, or a folder of files in one format. */
public record TableSource(String name, Format format, Path path, List<Path> files) {
  /** Parses {@code NAME=PATH} or {@code NAME=FORMAT:PATH}, and looks at what is there. */
  public static TableSource parse(String option) {
    String[] sides = option.split("=", 2);
    if (sides.length < 2 || !sides[0].matches("\\w+") || sides[1].isEmpty()) {
      throw new UserError(
          "--table takes NAME=PATH, with a name of letters, digits and _, not '" + option + "'");
    }
    String name = sides[0];
    String[] prefixed = sides[1].split(":", 2);
    Optional<Format> stated = Format.named(prefixed[0]).filter(format -> prefixed.length == 2);
    Path path = Path.of(stated.isPresent() ? prefixed[1] : sides[1]);
    try {
      List<Path> files = dataFiles(path);
      Format format = stated.orElseGet(() -> formatOf(name, path, files));
      if (format.isText() && files.stream().anyMatch(f -> path.relativize(f).getNameCount() > 1)) {
        // Their names may hold a partition column, which would be lost.
        throw new UserError(path + " has subfolders, which only Parquet and ORC tables may have");
      }
      return new TableSource(name, format, path, files);
    } catch (IOException | UncheckedIOException | UserError e) {
      throw new UserError("table " + name, e);
    }
  }

  private static List<Path> dataFiles(Path path) throws IOException {
    try (Stream<Path> tree = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> files =
          tree.filter(file -> Files.isRegularFile(file) && !isHidden(path.relativize(file)))
              .sorted()
              .toList();
      if (files.isEmpty()) {
        throw new UserError(path + " is neither a regular file nor a folder with data files");
      }
      return files;
    }
  }

  /** Spark's markers and checksums, but not a partition folder such as {@code _day=1}. */
  private static boolean isHidden(Path relative) {
    return StreamSupport.stream(relative.spliterator(), false)
        .anyMatch(part -> part.toString().matches("\\..*|_[^=]*"));
  }

  private static Format formatOf(String name, Path path, List<Path> files) {
    List<Optional<Format>> formats = files.stream().map(Format::of).distinct().toList();
    if (formats.size() > 1) {
      throw new UserError(path + " holds files of more than one format");
    }
    return formats
        .get(0)
        .or(() -> Format.of(path))
        .orElseThrow(() ->
            new UserError(
                "cannot tell the format of %s; put parquet:, orc:, csv: or json: before it, as in %s=csv:%s"
                    .formatted(path, name, path)));
  }
}
