package io.evenkeel.doctor.fix;

import static java.util.stream.Collectors.joining;

import io.evenkeel.doctor.plan.Column;
import io.evenkeel.doctor.plan.PlanNode;
import io.evenkeel.doctor.plan.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** One input of an operator, as SQL. */
final class InputSql {
  /** Filters that Spark adds for speed alone. */
  private static final Pattern OPTIONAL_FILTER =
      Pattern.compile("(dynamicpruning(expression\\(|#)|might_contain\\().*");

  private final Relation relation;

  InputSql(PlanNode input) {
    relation = Relation.of(input);
  }

  /** None if the plan does not list them. */
  List<Column> columns() {
    return relation.columns();
  }

  /** A query for the input's rows, with every column of its table. */
  String query() {
    Optional<String> source = relation.scan().flatMap(this::source);
    if (source.isEmpty() || relation.scan().isEmpty()) {
      String origin = relation.tableName().isEmpty() ? "" : ", from " + relation.tableName();
      return "SELECT * FROM <the rows that enter here%s>".formatted(origin);
    }
    ExpressionSql expressions = new ExpressionSql().with("t", relation.scan().get().columns());
    String filters =
        relation.scan().get().filters().stream()
            .filter(filter -> !OPTIONAL_FILTER.matcher(filter).matches())
            .map(filter -> expressions.of(filter).orElse("<your other filters>"))
            .distinct()
            .collect(joining(" AND "));
    return "SELECT * FROM " + source.get() + (filters.isEmpty() ? "" : " t WHERE " + filters);
  }

  /** Printed keys, as expressions over the input under that alias. */
  List<String> keys(List<String> printed, String alias) {
    List<Column> known = new ArrayList<>();
    printed.stream()
        .flatMap(key -> Column.ofPlain(key).stream())
        .filter(column -> !column.name().contains("("))
        .forEach(known::add);
    known.addAll(columns());
    ExpressionSql expressions = new ExpressionSql().with(alias, known);
    return printed.stream().map(key -> expressions.of(key).orElse("<key>")).toList();
  }

  private Optional<String> source(Relation.Scan scan) {
    if (!relation.tableName().isEmpty()) {
      return Optional.of(Quoting.dottedName(relation.tableName()));
    }
    return Optional.of(scan.path())
        .filter(Quoting::isQuotable)
        .map(path -> scan.format() + "." + Quoting.name(path));
  }
}
