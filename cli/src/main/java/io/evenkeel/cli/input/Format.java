package io.evenkeel.cli.input;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.io.FilenameUtils;

/** The file formats that the commands read and write. */
public enum Format {
  PARQUET,
  ORC,
  CSV,
  JSON;

  /** By the file's extension, looking past a final {@code .gz}. */
  public static Optional<Format> of(Path file) {
    String name = String.valueOf(file.getFileName());
    String unzipped = TextFiles.isGzipped(file) ? FilenameUtils.removeExtension(name) : name;
    return switch (FilenameUtils.getExtension(unzipped).toLowerCase(Locale.ROOT)) {
      case "parquet" -> Optional.of(PARQUET);
      case "orc" -> Optional.of(ORC);
      case "csv", "tsv" -> Optional.of(CSV);
      case "json", "jsonl", "ndjson" -> Optional.of(JSON);
      default -> Optional.empty();
    };
  }

  static Optional<Format> named(String name) {
    return Arrays.stream(values()).filter(format -> format.sparkName().equals(name)).findFirst();
  }

  public String sparkName() {
    return name().toLowerCase(Locale.ROOT);
  }

  public boolean isText() {
    return this == CSV || this == JSON;
  }
}
