package io.evenkeel.cli.bench;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.spark.sql.SparkSession;

/** The data files of a table that a query wrote. */
record OutputSize(long bytes, int files) {
  static OutputSize measureTable(SparkSession session, String table) throws IOException {
    String[] files = session.table(table).inputFiles();
    long bytes = 0;
    for (String file : files) {
      bytes += Files.size(Path.of(URI.create(file)));
    }
    return new OutputSize(bytes, files.length);
  }

  String formatCell() {
    return String.format(Locale.ROOT, "%.1f / %d", bytes / 1e6, files);
  }
}
