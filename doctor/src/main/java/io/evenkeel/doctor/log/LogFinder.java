package io.evenkeel.doctor.log;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the logs in a file or folder, by the layouts in which Spark and Databricks write them. */
public final class LogFinder {
  private static final Pattern ROLLED = Pattern.compile("events_(\\d{1,18})_(.+?)(\\.\\w+)*");
  private static final Pattern DATABRICKS = Pattern.compile("eventlog(-\\d{4}-[\\d-]+)?(\\.gz)?");
  private static final String COMPACTED = ".compact";

  private LogFinder() {}

  /** The one log at that path, or else what may be a log among the folder's entries. */
  public static List<EventLog> find(Path path) throws IOException {
    if (!Files.isDirectory(path)) {
      return List.of(single(path));
    }
    List<Path> entries = entries(path);
    Optional<EventLog> whole = inParts(path, entries);
    if (whole.isPresent()) {
      return List.of(whole.get());
    }
    List<EventLog> logs = new ArrayList<>();
    for (Path entry : entries) {
      if (Files.isDirectory(entry) && Files.isReadable(entry)) {
        inParts(entry, entries(entry)).ifPresent(logs::add);
      } else if (Files.isRegularFile(entry) || Files.isDirectory(entry)) {
        // A folder that may not be listed fails when it is read, and is then skipped by name.
        logs.add(single(entry));
      }
    }
    return List.copyOf(logs);
  }

  private static EventLog single(Path file) {
    Matcher part = ROLLED.matcher(name(file));
    return part.matches()
        ? rolled(file, List.of(file))
        : new EventLog(file, List.of(file), List.of());
  }

  private static Optional<EventLog> inParts(Path folder, List<Path> entries) {
    List<Path> rolled = named(entries, ROLLED);
    if (rolled.stream().map(part -> rolledName(part).group(2)).distinct().count() == 1) {
      return Optional.of(rolled(folder, rolled));
    }
    // The part that is still being written has no date, and comes last.
    List<Path> dated =
        named(entries, DATABRICKS).stream()
            .sorted(Comparator.comparing((Path part) -> !name(part).contains("-")))
            .toList();
    return dated.isEmpty() ? Optional.empty() : Optional.of(new EventLog(folder, dated, List.of()));
  }

  private static EventLog rolled(Path location, List<Path> files) {
    TreeMap<Long, Path> parts = new TreeMap<>();
    long firstNumber = 1;
    for (Path file : files) {
      long number = Long.parseLong(rolledName(file).group(1));
      if (name(file).endsWith(COMPACTED)) {
        parts.put(number, file);
        firstNumber = Math.max(firstNumber, number);
      } else {
        parts.putIfAbsent(number, file);
      }
    }
    parts.headMap(firstNumber).values().removeIf(part -> parts.size() > 1);
    List<String> gaps = new ArrayList<>();
    if (name(parts.firstEntry().getValue()).endsWith(COMPACTED)) {
      gaps.add(
          "The history server has compacted this log. The queries that had ended by then are gone,"
              + " and cannot be diagnosed.");
    }
    long missing = parts.lastKey() - firstNumber + 1 - parts.size();
    if (missing > 0) {
      gaps.add(
          "Parts of this rolled log are missing: %s of the first %s."
              .formatted(missing, parts.lastKey()));
    }
    return new EventLog(location, List.copyOf(parts.values()), gaps);
  }

  private static Matcher rolledName(Path file) {
    Matcher name = ROLLED.matcher(name(file));
    if (!name.matches()) {
      throw new IllegalArgumentException(file + " is no part of a rolled log");
    }
    return name;
  }

  private static List<Path> named(List<Path> entries, Pattern pattern) {
    return entries.stream()
        .filter(entry -> pattern.matcher(name(entry)).matches() && Files.isRegularFile(entry))
        .toList();
  }

  /** Hadoop and macOS put hidden files beside the real ones. */
  private static List<Path> entries(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.filter(entry -> !name(entry).startsWith(".")).sorted().toList();
    }
  }

  private static String name(Path path) {
    return String.valueOf(path.getFileName());
  }
}
