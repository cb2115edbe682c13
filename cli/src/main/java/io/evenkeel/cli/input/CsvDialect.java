package io.evenkeel.cli.input;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.apache.commons.csv.CSVRecord;

/** Tells from a file's first records how its fields are separated. */
final class CsvDialect {
  /** In order of preference. */
  private static final List<Character> SEPARATORS = List.of(',', ';', '\t', '|');

  private static final int SAMPLE_RECORDS = 50;

  /** A separator, and the first records as it would cut them. */
  private record Trial(char separator, List<CSVRecord> records) {
    int headerWidth() {
      return records.isEmpty() ? 0 : records.get(0).size();
    }

    boolean fits() {
      return headerWidth() > 1 && records.stream().allMatch(r -> r.size() == headerWidth());
    }

    /** As under a title line. Choosing such a separator gets the file refused, not misread. */
    boolean cutsAllButFirst() {
      return records.size() > 2 && records.stream().skip(1).allMatch(r -> r.size() > 1);
    }
  }

  private CsvDialect() {}

  static CSVFormat of(Path file, Consumer<String> notes) throws IOException {
    List<Trial> trials = new ArrayList<>();
    for (char separator : SEPARATORS) {
      trials.add(new Trial(separator, sample(file, separator)));
    }
    Trial best =
        trials.stream()
            .max(
                Comparator.comparing(Trial::fits)
                    .thenComparingInt(Trial::headerWidth)
                    .thenComparing(Trial::cutsAllButFirst))
            .orElseThrow();
    if (trials.stream().filter(Trial::fits).count() > 1) {
      notes.accept(
          "%s: more than one separator fits; taking '%s'".formatted(file, best.separator()));
    }
    // A header typed as "id, name" shows that the spaces are layout and not data.
    boolean spaced =
        best.headerWidth() > 1
            && best.records().get(0).stream().skip(1).allMatch(name -> name.startsWith(" "));
    return format(best.separator()).setIgnoreSurroundingSpaces(spaced).get();
  }

  /** An empty row, as spreadsheets save it, or the line with which Excel names the separator. */
  static boolean isFiller(CSVRecord record) {
    return record.stream().allMatch(String::isBlank)
        || (record.getRecordNumber() == 1 && String.join("", record).matches("sep=.?"));
  }

  private static List<CSVRecord> sample(Path file, char separator) throws IOException {
    List<CSVRecord> records = new ArrayList<>();
    try (BufferedReader in = TextFiles.open(file);
        CSVParser parser = format(separator).get().parse(in)) {
      parser.stream().filter(r -> !isFiller(r)).limit(SAMPLE_RECORDS).forEach(records::add);
    } catch (UncheckedIOException e) {
      // Quotes rarely parse under the wrong separator. A true fault comes up again in the reading.
    }
    return records;
  }

  private static CSVFormat.Builder format(char separator) {
    return CSVFormat.RFC4180.builder().setDelimiter(separator);
  }
}
