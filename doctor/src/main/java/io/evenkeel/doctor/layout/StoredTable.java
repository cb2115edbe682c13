package io.evenkeel.doctor.layout;

import io.evenkeel.doctor.fix.Quoting;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/**
 * A table that a workload reads. It has a name or a path or both, and they can be quoted.
 *
 * @param name dotted, or empty
 * @param path of its folder, or empty
 * @param partitionColumns absent if there are some, but the log does not list them
 */
record StoredTable(
    TableFormat format, String name, String path, Optional<List<String>> partitionColumns) {

  /** The same whether a query reads it by name or by path. */
  String id() {
    return path.isEmpty() ? name : path;
  }

  String label() {
    return name.isEmpty() ? path : name;
  }

  /** An Iceberg table's name always starts with one. */
  String catalog() {
    return name.substring(0, Math.max(0, name.indexOf('.')));
  }

  boolean isPartitioned() {
    return partitionColumns.map(columns -> !columns.isEmpty()).orElse(true);
  }

  /** As a FROM clause takes it. */
  String sql() {
    return name.isEmpty()
        ? format.name().toLowerCase(Locale.ROOT) + "." + Quoting.name(path)
        : Quoting.dottedName(name);
  }

  /** A dotted name for a table that is made from this one. */
  String nameWith(String suffix) {
    return (name.isEmpty() ? LayoutSql.nameAfterFolder(path) : name) + suffix;
  }

  /** A folder for a copy: beside the table if that is local, or else in the working directory. */
  String pathWith(String suffix) {
    return (path.startsWith("file:/")
            ? path.substring("file:".length())
            : LayoutSql.nameAfterFolder(id()))
        + suffix;
  }
}
