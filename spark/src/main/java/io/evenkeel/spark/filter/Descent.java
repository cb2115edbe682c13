package io.evenkeel.spark.filter;

import io.evenkeel.core.join.Side;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.columns.EvenkeelPack;
import io.evenkeel.spark.condition.Definitions;
import io.evenkeel.spark.condition.Failures;
import io.evenkeel.spark.exchange.EvenkeelExchange;
import io.evenkeel.spark.filter.EvenkeelKeyFilter.Grain;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Plans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.join.EquiJoin;
import io.evenkeel.spark.join.EvenkeelInput;
import io.evenkeel.spark.order.EvenkeelFirst;
import io.evenkeel.spark.order.EvenkeelWait;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;

/**
 * Some parts of a join's key, on their way down its larger side to where a filter on them does
 * most. Rows below may be dropped as long as that only removes rows that the join would drop.
 *
 * @param keys by their place in the join's key, in terms of the node that has been reached
 * @param exchanges how many have been passed
 */
record Descent(SortedMap<Integer, Expression> keys, Grain grain, int exchanges) {
  static Descent of(List<Expression> keys) {
    SortedMap<Integer, Expression> all = new TreeMap<>();
    keys.forEach(key -> all.put(all.size(), key));
    return new Descent(all, Grain.ROW, 0);
  }

  boolean isOver() {
    return keys.isEmpty();
  }

  /** What goes on into one child of the node. Only a key that cannot fail may meet more rows. */
  Descent into(SparkPlan node, int child) {
    if (!Plans.isDeterministic(node)) {
      return keep(key -> false);
    } else if (node instanceof EvenkeelExchange || node instanceof ShuffleExchangeExec) {
      return ((ShuffleExchangeLike) node).shuffleOrigin() instanceof ENSURE_REQUIREMENTS$
          ? new Descent(keys, grain, exchanges + 1)
          : keep(key -> false);
    } else if (node instanceof EvenkeelPack
        || node instanceof EvenkeelInput
        || node instanceof EvenkeelFirst
        || (node instanceof EvenkeelWait && child == 0)) {
      return this;
    }
    return throughOperator(node, child)
        .keep(key -> !key.references().isEmpty() && !Failures.arePossibleIn(key));
  }

  private Descent throughOperator(SparkPlan node, int child) {
    if (node instanceof ProjectExec project) {
      return map(Definitions.in(Scala.list(project.projectList()))::inline);
    } else if (node instanceof FilterExec
        || node instanceof EvenkeelKeyFilter
        || (node instanceof SortExec sort && !sort.global())) {
      return this;
    } else if (node instanceof BaseAggregateExec aggregate) {
      return throughGroups(aggregate);
    } else if (node instanceof UnionExec) {
      List<Attribute> output = Plans.output(node);
      List<Attribute> input = Plans.output(Plans.children(node).get(child));
      return map(key ->
          Expressions.substitute(key, column -> input.get(Expressions.indexOf(column, output))));
    }
    return EquiJoin.in(node)
        .map(join -> throughJoin(node, join, child == 0 ? Side.LEFT : Side.RIGHT))
        .orElseGet(() -> keep(key -> false));
  }

  private Descent throughGroups(BaseAggregateExec aggregate) {
    List<NamedExpression> grouping = Scala.list(aggregate.groupingExpressions());
    // A group shows one form of its key, which says nothing of its other rows' forms.
    List<Attribute> columns =
        grouping.stream()
            .map(NamedExpression::toAttribute)
            .filter(column -> Lineage.hasOneFormPerValue(column.dataType()))
            .toList();
    Descent below =
        map(Definitions.in(Scala.list(aggregate.resultExpressions()))::inline)
            .keep(key -> Expressions.readsOnly(key, columns))
            .map(Definitions.in(grouping)::inline);
    return new Descent(below.keys, Grain.KEY, exchanges);
  }

  /** A side may lose rows unless that turns matched rows of the other into unmatched ones. */
  private Descent throughJoin(SparkPlan node, EquiJoin join, Side side) {
    if (join.output().emitsUnmatched(side.other())) {
      return keep(key -> false);
    }
    List<Attribute> columns = Plans.output(Plans.child(node, side));
    return map(
            key -> {
              int equal = Expressions.indexOf(key, join.keys(side.other()));
              return equal < 0 || join.output().emitsUnmatched(side)
                  ? key
                  : join.keys(side).get(equal);
            })
        .keep(key -> Expressions.readsOnly(key, columns));
  }

  private Descent map(UnaryOperator<Expression> rewrite) {
    SortedMap<Integer, Expression> mapped = new TreeMap<>(keys);
    mapped.replaceAll((place, key) -> rewrite.apply(key));
    return new Descent(mapped, grain, exchanges);
  }

  private Descent keep(Predicate<Expression> wanted) {
    SortedMap<Integer, Expression> kept = new TreeMap<>(keys);
    kept.values().removeIf(wanted.negate());
    return new Descent(kept, grain, exchanges);
  }
}
