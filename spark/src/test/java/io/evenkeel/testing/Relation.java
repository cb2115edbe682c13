package io.evenkeel.testing;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A generated query or table. Its columns are c0, c1 and so on, and the first is a small integer.
 *
 * @param rows a rough guess, which keeps results from exploding
 */
record Relation(String sql, List<Domain> columns, double rows) {
  /** A column as it is named in a query. */
  record Field(String sql, Domain domain) {}

  /** {@code SELECT} those fields, under the usual names. */
  static Relation selecting(List<Field> fields, String from, double rows) {
    String list =
        IntStream.range(0, fields.size())
            .mapToObj(i -> fields.get(i).sql() + " AS c" + i)
            .collect(Collectors.joining(", "));
    return new Relation(
        "SELECT " + list + " FROM " + from, fields.stream().map(Field::domain).toList(), rows);
  }

  String as(String alias) {
    return "(" + sql + ") " + alias;
  }

  List<Field> fields(String alias) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> new Field(alias + ".c" + i, columns.get(i)))
        .toList();
  }
}
