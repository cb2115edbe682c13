package io.evenkeel.cli.output;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.input.Format;
import io.evenkeel.cli.input.TextFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.TreeSet;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** The destination of {@code --output}: one file for CSV and JSON, a folder for Parquet and ORC. */
public final class OutputFile implements AutoCloseable {
  /** What to do when the destination exists. */
  public enum IfExists {
    FAIL,
    REPLACE
  }

  private final Path path;
  private final Format format;
  private final IfExists ifExists;
  private final Staging staging;

  /** Fails now, before any query has run, if the destination must not or cannot be written. */
  public OutputFile(Path path, IfExists ifExists, List<Path> inputs) throws IOException {
    this.path = path;
    this.ifExists = ifExists;
    format =
        Format.of(path)
            .filter(known -> !TextFiles.isGzipped(path))
            .orElseThrow(() ->
                new UserError("--output must end in .parquet, .orc, .csv, .tsv or .json: " + path));
    for (Path input : inputs) {
      checkApartFrom(input);
    }
    if (Files.exists(path, LinkOption.NOFOLLOW_LINKS) && ifExists == IfExists.FAIL) {
      throw new UserError(path + " exists; add --overwrite to replace it");
    }
    staging = new Staging(path);
  }

  /** Runs {@code query}. Its rows stay out of sight until {@link #publish}. */
  public void write(Dataset<Row> query) {
    // It may read the destination by path, as in FROM parquet.`out`.
    Overlap.localFiles(query).forEach(this::checkApartFrom);
    checkDistinctNames(query);
    if (!format.isText()) {
      query.write().format(format.sparkName()).save(staging.path().toString());
      return;
    }
    try (Writer out = Files.newBufferedWriter(staging.path())) {
      if (format == Format.CSV) {
        boolean tabs = path.toString().toLowerCase(Locale.ROOT).endsWith(".tsv");
        new TextResult(query).writeCsv(out, tabs ? '\t' : ',');
      } else {
        Iterable<String> records = query.toJSON().localCheckpoint()::toLocalIterator;
        for (String record : records) {
          out.append(record).append('\n');
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void publish() throws IOException {
    if (ifExists == IfExists.REPLACE) {
      staging.replace();
    } else {
      staging.publish();
    }
  }

  @Override
  public void close() throws IOException {
    staging.close();
  }

  private void checkApartFrom(Path input) {
    if (Overlap.between(input, path)) {
      throw new UserError("--output " + path + " would change the input " + input);
    }
  }

  private static void checkDistinctNames(Dataset<Row> query) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : query.columns()) {
      if (!seen.add(name)) {
        throw new UserError("the result has two columns named " + name + "; rename one with AS");
      }
    }
  }
}
