package io.evenkeel.cli.bench;

import io.evenkeel.cli.console.UserError;
import io.evenkeel.cli.session.Resources;
import java.nio.file.FileSystems;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A query of the suite.
 *
 * @param expected its answer at scale 1 and seed 1, if that is recorded
 */
record Query(String name, String sql, @Nullable Answer expected) {
  /** The table that each query of the family {@code write} creates. */
  static final String OUTPUT_TABLE = "joined_events";

  private static final String TPCH = "tpch";
  private static final String SKEWED_TPCH = "tpchskew";

  /** The queries that match any of {@code globs}, in the suite's order. */
  static List<Query> matching(List<String> globs) {
    List<Query> suite =
        Stream.concat(
                resource("expected.tsv").orElseThrow().lines().skip(1).map(Query::parse),
                Stream.of(TPCH, SKEWED_TPCH).flatMap(Query::tpch))
            .toList();
    for (String glob : globs) {
      if (suite.stream().noneMatch(query -> query.matches(glob))) {
        String names = suite.stream().map(Query::name).collect(Collectors.joining(", "));
        throw new UserError("no query matches '" + glob + "'; the suite has " + names);
      }
    }
    return suite.stream().filter(query -> globs.stream().anyMatch(query::matches)).toList();
  }

  static String familyOf(String name) {
    return name.substring(0, name.indexOf('_'));
  }

  boolean writesTable() {
    return familyOf(name).equals("write");
  }

  /** Peers get an expert's rewrite where the plain query is hopeless for them. */
  String sqlFor(Engine engine) {
    return resource("rivals/" + name + ".sql")
        .filter(rewrite -> engine != Engine.EVENKEEL)
        .orElse(sql);
  }

  /** The table that stands behind each name in the query. */
  Map<String, Table> viewsFor(Engine engine) {
    boolean skewed = familyOf(name).equals(SKEWED_TPCH);
    return Table.in(sqlFor(engine)).stream()
        .collect(Collectors.toMap(Table::name, table -> skewed ? table.skewed() : table));
  }

  private boolean matches(String glob) {
    return FileSystems.getDefault().getPathMatcher("glob:" + glob).matches(Path.of(name));
  }

  private static Stream<Query> tpch(String family) {
    return IntStream.rangeClosed(1, Tpch.QUERIES)
        .mapToObj(number ->
            new Query(
                String.format(Locale.ROOT, "%s_%02d", family, number), Tpch.query(number), null));
  }

  private static Query parse(String line) {
    String[] cells = line.split("\t", -1);
    return new Query(
        cells[0],
        resource("queries/" + cells[0] + ".sql").orElseThrow(),
        new Answer(Long.parseLong(cells[1]), Long.parseLong(cells[2])));
  }

  private static Optional<String> resource(String name) {
    return Resources.text(Query.class, name);
  }
}
