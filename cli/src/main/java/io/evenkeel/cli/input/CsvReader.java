package io.evenkeel.cli.input;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.evenkeel.cli.console.UserError;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Reads CSV with a header. Every value comes out as text, and an empty field as NULL. */
final class CsvReader implements RecordReader {
  private final Consumer<String> notes;

  /** Those of the first file. A column without a name has an empty one, and must stay empty. */
  private List<String> names = List.of();

  CsvReader(Consumer<String> notes) {
    this.notes = notes;
  }

  List<String> columns() {
    return names.stream().filter(name -> !name.isEmpty()).toList();
  }

  @Override
  public void read(Path file, Sink sink) throws IOException {
    CSVFormat format = CsvDialect.of(file, notes);
    long line = 1;
    try (BufferedReader in = TextFiles.open(file);
        CSVParser parser = format.parse(in)) {
      List<String> header = List.of();
      for (CSVRecord record : parser) {
        if (!CsvDialect.isFiller(record)) {
          if (header.isEmpty()) {
            header = record.toList();
            takeHeader(header, file, line);
          } else {
            sink.accept(toObject(record.toList(), header, line), line);
          }
        }
        line = parser.getCurrentLineNumber() + 1;
      }
    } catch (UncheckedIOException e) {
      if (e.getCause() instanceof CSVException) {
        throw new UserError(
            "line %d: a quoted field does not end properly; write a quote inside one as \"\""
                .formatted(line));
      }
      throw e.getCause();
    }
  }

  private void takeHeader(List<String> header, Path file, long line) {
    List<String> found = new ArrayList<>(header.stream().map(String::strip).toList());
    if (found.get(0).isEmpty()) {
      // Data frame libraries write their row index so.
      found.set(0, "_c0");
    }
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : found) {
      if (!name.isEmpty() && !seen.add(name)) {
        throw new UserError("line %d: the header names '%s' twice".formatted(line, name));
      }
    }
    if (!names.isEmpty() && !names.equals(found)) {
      throw new UserError(
          "line %d: the header is %s, but earlier files have %s".formatted(line, found, names));
    }
    if (names.isEmpty() && found.stream().anyMatch(ValueProfile::looksNumeric)) {
      notes.accept("%s: line %d is taken as the header, but looks like data".formatted(file, line));
    }
    names = found;
  }

  private ObjectNode toObject(List<String> fields, List<String> header, long line) {
    if (fields.size() != names.size()) {
      throw new UserError(
          "line %d: the row has %d fields, but the header %s has %d"
              .formatted(line, fields.size(), names, names.size()));
    }
    if (fields.size() > 1 && fields.equals(header)) {
      throw new UserError("line %d: the header is repeated among the rows".formatted(line));
    }
    ObjectNode object = JsonNodeFactory.instance.objectNode();
    for (int i = 0; i < fields.size(); i++) {
      String value = fields.get(i);
      if (!names.get(i).isEmpty()) {
        object.put(names.get(i), value.isEmpty() ? null : value);
      } else if (!value.isBlank()) {
        throw new UserError(
            "line %d: field %d holds '%s', but has no name in the header, which must be the first row"
                .formatted(line, i + 1, value));
      }
    }
    return object;
  }
}
