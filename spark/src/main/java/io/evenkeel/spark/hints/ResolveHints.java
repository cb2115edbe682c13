package io.evenkeel.spark.hints;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.spark.interop.Line;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ResolvedHint;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.StringType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Resolves the hints that people bring from Databricks.
 *
 * <pre>
 * SKEW('t', ('c1', 'c2'), ((0, 1), (2, 3)))    relation, then columns, then values; any tail may go
 * df.hint("skew", "c", "value")                the same without the relation
 * RANGE_JOIN(t, 60)                            dropped, since bins are cut from the data
 * </pre>
 */
public final class ResolveHints {
  private static final Logger LOG = LoggerFactory.getLogger(ResolveHints.class);

  private ResolveHints() {}

  public static LogicalPlan apply(LogicalPlan plan) {
    return LogicalPlans.resolveHints(plan, ResolveHints::resolve);
  }

  private static LogicalPlan resolve(UnresolvedHint hint) {
    if (hint.name().equalsIgnoreCase("RANGE_JOIN")) {
      return hint.child();
    }
    if (!hint.name().equalsIgnoreCase("SKEW") || !hint.child().resolved()) {
      return hint;
    }
    return resolveSkew(Line.parametersOf(hint), hint.child())
        .orElseGet(() -> {
          LOG.warn("{}. {}", Reason.HINT_UNREADABLE, Reason.HINT_UNREADABLE.explanation());
          return hint.child();
        });
  }

  private static Optional<LogicalPlan> resolveSkew(List<Expression> parameters, LogicalPlan child) {
    Optional<String> first = parameters.stream().findFirst().flatMap(ResolveHints::name);
    boolean isColumn =
        first
            .filter(name ->
                LogicalPlans.output(child).stream()
                    .anyMatch(column -> column.name().equalsIgnoreCase(name)))
            .isPresent();
    boolean namesRelation =
        first.isPresent() && (!isColumn || child.exists(Join.class::isInstance));
    if (namesRelation) {
      Optional<LogicalPlan> marked =
          parse(parameters.subList(1, parameters.size()))
              .map(skew ->
                  mark(
                      child, Scala.list(UnresolvedAttribute.parseAttributeName(first.get())), skew))
              .filter(changed -> !changed.fastEquals(child));
      if (marked.isPresent() || !isColumn) {
        return marked;
      }
    }
    return parse(parameters).map(skew -> new ResolvedHint(child, skew));
  }

  /** Puts the hint on each relation of that name, without looking into others. */
  private static LogicalPlan mark(LogicalPlan plan, List<String> name, SkewHint skew) {
    LogicalPlan relation = plan instanceof ResolvedHint hinted ? hinted.child() : plan;
    if (relation instanceof SubqueryAlias alias) {
      return isNamed(alias, name) ? new ResolvedHint(plan, skew) : plan;
    }
    return LogicalPlans.mapChildren(plan, child -> mark(child, name, skew));
  }

  /** A relation answers to its alias, and to the name of the table right under that. */
  private static boolean isNamed(SubqueryAlias alias, List<String> name) {
    return alias.alias().equalsIgnoreCase(name.get(name.size() - 1))
        || (alias.child() instanceof SubqueryAlias table && isNamed(table, name));
  }

  private static Optional<SkewHint> parse(List<Expression> parameters) {
    List<String> columns = new ArrayList<>();
    for (Expression column :
        parameters.isEmpty() ? List.<Expression>of() : items(parameters.get(0))) {
      Optional<String> name = name(column);
      if (name.isEmpty()) {
        return Optional.empty();
      }
      columns.add(name.get());
    }
    List<List<Expression>> values = new ArrayList<>();
    for (Expression given : parameters.subList(Math.min(1, parameters.size()), parameters.size())) {
      List<Expression> items = items(given);
      boolean isOneTuple =
          columns.size() > 1 && items.stream().allMatch(item -> items(item).size() == 1);
      values.addAll(isOneTuple ? List.of(items) : items.stream().map(ResolveHints::items).toList());
    }
    boolean wellFormed =
        values.stream()
            .allMatch(value ->
                value.size() == columns.size()
                    && value.stream().allMatch(item -> item.resolved() && item.foldable()));
    return wellFormed
        ? Optional.of(new SkewHint(columns, values, new HintInfo(HintInfo.apply$default$1())))
        : Optional.empty();
  }

  /** The members of a tuple or an array, or else the expression itself. */
  private static List<Expression> items(Expression list) {
    if (list instanceof CreateNamedStruct tuple) {
      return Scala.list(tuple.valExprs());
    } else if (list instanceof CreateArray array) {
      return Scala.list(array.children());
    } else if (list instanceof Literal literal
        && literal.dataType() instanceof ArrayType type
        && literal.value() instanceof ArrayData array) {
      List<Expression> items = new ArrayList<>();
      for (Object item : array.toObjectArray(type.elementType())) {
        items.add(new Literal(item, type.elementType()));
      }
      return List.copyOf(items);
    }
    return List.of(list);
  }

  private static Optional<String> name(Expression parameter) {
    if (parameter instanceof Literal text && text.dataType() instanceof StringType) {
      return Optional.ofNullable(text.value())
          .map(Object::toString)
          .filter(name -> !name.isEmpty());
    }
    return parameter instanceof UnresolvedAttribute bare
        ? Optional.of(bare.name())
        : Optional.empty();
  }
}
