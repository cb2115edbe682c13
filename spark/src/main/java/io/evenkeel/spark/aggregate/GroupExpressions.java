package io.evenkeel.spark.aggregate;

import io.evenkeel.spark.interop.Scala;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.CheckOverflow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.sql.types.DecimalType;

/**
 * What one of Spark's aggregate nodes evaluates for a group. All its functions must be declarative.
 */
record GroupExpressions(SortAggregateExec node) {
  List<Attribute> keys() {
    return Scala.list(node.groupingExpressions()).stream()
        .map(NamedExpression::toAttribute)
        .toList();
  }

  List<Attribute> input() {
    return Scala.list(node.inputAttributes());
  }

  List<Attribute> buffers() {
    return calls()
        .flatMap(call -> Scala.list(function(call).aggBufferAttributes()).stream())
        .map(Attribute.class::cast)
        .toList();
  }

  List<Expression> initialValues() {
    return calls().flatMap(call -> Scala.list(function(call).initialValues()).stream()).toList();
  }

  /** The buffers' next values, from their present ones and a row of input. */
  List<Expression> updates() {
    return calls().flatMap(GroupExpressions::updatesOf).toList();
  }

  /** From the buffers, a value for each of {@link #finishedAttributes}. */
  List<Expression> finishedValues() {
    return isLastHalf()
        ? calls().map(call -> function(call).evaluateExpression()).toList()
        : buffers().stream().map(GroupExpressions::asInRow).toList();
  }

  List<Attribute> finishedAttributes() {
    return isLastHalf() ? Scala.list(node.aggregateAttributes()) : buffers();
  }

  /** The node's output, from the keys and the finished values. */
  List<Expression> results() {
    return isLastHalf()
        ? Scala.list(node.resultExpressions()).stream().map(Expression.class::cast).toList()
        : Stream.<Expression>concat(keys().stream(), buffers().stream()).toList();
  }

  private boolean isLastHalf() {
    return calls()
        .anyMatch(call -> call.mode() instanceof Final$ || call.mode() instanceof Complete$);
  }

  private Stream<AggregateExpression> calls() {
    return Scala.list(node.aggregateExpressions()).stream();
  }

  private static Stream<Expression> updatesOf(AggregateExpression call) {
    DeclarativeAggregate function = function(call);
    if (!(call.mode() instanceof Partial$ || call.mode() instanceof Complete$)) {
      return Scala.list(function.mergeExpressions()).stream();
    }
    List<Expression> updates = Scala.list(function.updateExpressions());
    return call.filter().isEmpty()
        ? updates.stream()
        : IntStream.range(0, updates.size())
            .mapToObj(i ->
                new If(
                    call.filter().get(), updates.get(i), function.aggBufferAttributes().apply(i)));
  }

  /** A row holds NULL for a decimal that is too large. That is how a sum passes its overflow on. */
  private static Expression asInRow(Attribute buffer) {
    return buffer.dataType() instanceof DecimalType type
        ? new CheckOverflow(buffer, type, true)
        : buffer;
  }

  private static DeclarativeAggregate function(AggregateExpression call) {
    return (DeclarativeAggregate) call.aggregateFunction();
  }
}
