package io.evenkeel.doctor.layout;

import static java.util.stream.Collectors.joining;

import io.evenkeel.doctor.fix.Quoting;
import io.evenkeel.doctor.history.SparkSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes the {@code layout apply} command line that copies a table into a layout. */
final class ApplyCommand {
  private ApplyCommand() {}

  /**
   * @param suffix what the copy's name and folder have beyond the table's
   */
  static String of(StoredTable table, Layout layout, String suffix, SparkSettings settings) {
    boolean isIceberg = table.format() == TableFormat.ICEBERG;
    boolean isInMetastore = settings.hasMetastore() && !table.name().isEmpty();
    // A metastore may know partitions and types that the folder does not show.
    boolean isByName = isIceberg || isInMetastore || table.path().isEmpty();

    // Joined to its option, a value that starts with a hyphen is not taken for another.
    List<String> words = new ArrayList<>(List.of("./evenkeel", "layout", "apply"));
    words.add(isByName ? "--table=" + table.sql() : "--path=" + table.path());
    if (layout instanceof Layout.Buckets buckets) {
      words.add("--bucket-by=" + String.join(",", layout.columns()));
      words.add("--buckets=" + buckets.count());
    } else {
      words.add("--cluster-by=" + String.join(",", layout.columns()));
    }
    if (!isIceberg) {
      words.add("--to-path=" + table.pathWith(suffix));
    }
    if (isByName || layout instanceof Layout.Buckets) {
      words.add("--to-table=" + Quoting.dottedName(table.nameWith(suffix)));
    }
    Map<String, String> catalog =
        isIceberg
            ? settings.ofCatalog(table.catalog())
            : isInMetastore ? Map.of(SparkSettings.CATALOG_KIND, "hive") : Map.of();
    catalog.entrySet().stream()
        .map(setting -> "--conf=" + setting.getKey() + "=" + setting.getValue())
        .filter(Quoting::isQuotable)
        .forEach(words::add);
    return words.stream().map(Quoting::shellWord).collect(joining(" "));
  }
}
