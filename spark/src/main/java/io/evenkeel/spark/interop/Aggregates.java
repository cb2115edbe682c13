package io.evenkeel.spark.interop;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateMode;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Mode;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.apache.spark.sql.execution.aggregate.SortAggregateExec;
import org.apache.spark.util.collection.OpenHashMap;
import scala.Option;

/** Builds Spark's aggregate nodes. */
public final class Aggregates {
  private Aggregates() {}

  /** One that gives its keys and then its functions' buffers. */
  public static SparkPlan partial(
      List<? extends NamedExpression> keys, List<AggregateExpression> calls, SparkPlan child) {
    List<NamedExpression> output =
        new ArrayList<>(keys.stream().map(NamedExpression::toAttribute).toList());
    output.addAll(buffersOf(calls));
    List<Attribute> attributes =
        calls.stream()
            .<Attribute>flatMap(
                call -> Scala.list(call.aggregateFunction().aggBufferAttributes()).stream())
            .toList();
    return node(Option.empty(), keys, calls, attributes, output, child);
  }

  /** One that finishes the buffers of a {@link #partial} one. */
  public static SparkPlan last(
      List<Attribute> keys,
      List<AggregateExpression> calls,
      List<NamedExpression> output,
      SparkPlan child) {
    List<AggregateExpression> finals =
        calls.stream().map(call -> inMode(call, Final$.MODULE$)).toList();
    return node(
        Option.apply(Scala.<Expression>seq(keys)),
        keys,
        finals,
        finals.stream().map(AggregateExpression::resultAttribute).toList(),
        output,
        child);
  }

  /** One that reads sorted rows, and asks nothing of their partitions. */
  public static SortAggregateExec sorted(
      List<NamedExpression> keys,
      List<AggregateExpression> calls,
      List<Attribute> attributes,
      List<NamedExpression> output,
      SparkPlan child) {
    return (SortAggregateExec) node(Option.empty(), keys, calls, attributes, output, child);
  }

  /** The columns in which the functions' buffers pass from one node to the next. */
  public static List<Attribute> buffersOf(List<AggregateExpression> calls) {
    return calls.stream()
        .<Attribute>flatMap(
            call -> Scala.list(call.aggregateFunction().inputAggBufferAttributes()).stream())
        .toList();
  }

  /** Only a first half, which reads rows, keeps its FILTER. */
  public static AggregateExpression inMode(AggregateExpression call, AggregateMode mode) {
    return new AggregateExpression(
        call.aggregateFunction(),
        mode,
        call.isDistinct(),
        mode instanceof Partial$ ? call.filter() : Option.empty(),
        call.resultId());
  }

  /**
   * Whether Spark can keep the functions' buffers in a hash table. If not, its input must be
   * sorted.
   */
  public static boolean canHash(List<AggregateExpression> calls) {
    return calls.stream().allMatch(call -> call.aggregateFunction() instanceof DeclarativeAggregate)
        && buffersOf(calls).stream().allMatch(field -> UnsafeRow.isMutable(field.dataType()));
  }

  /**
   * Whether a mode gives the lowest or else the highest of its tied values; empty if it may give
   * any.
   */
  public static Optional<Boolean> prefersLowest(Mode mode) {
    return Scala.list(mode.productIterator().toSeq()).stream()
        .filter(field -> field instanceof Option<?> option && option.isDefined())
        .map(field -> (Boolean) ((Option<?>) field).get())
        .findFirst();
  }

  /** The buffer of a percentile that has seen each of {@code values} {@code counts} times. */
  public static OpenHashMap<Object, Object> createPercentileBuffer(Object[] values, long[] counts) {
    OpenHashMap<Object, Object> buffer =
        new OpenHashMap<>(
            2 * values.length, Scala.classTag(Object.class), Scala.classTag(Object.class));
    for (int index = 0; index < values.length; index++) {
      long count = counts[index];
      if (count > 0) {
        buffer.changeValue(values[index], () -> count, previous -> (Long) previous + count);
      }
    }
    return buffer;
  }

  private static SparkPlan node(
      Option<?> distribution,
      List<? extends NamedExpression> keys,
      List<AggregateExpression> calls,
      List<Attribute> attributes,
      List<NamedExpression> output,
      SparkPlan child) {
    Class<? extends SparkPlan> type =
        canHash(calls) ? HashAggregateExec.class : SortAggregateExec.class;
    return Defaults.construct(
        type,
        Map.of(
            "requiredChildDistributionExpressions", distribution,
            "isStreaming", false,
            "numShufflePartitions", Option.empty(),
            "groupingExpressions", Scala.seq(keys),
            "aggregateExpressions", Scala.seq(calls),
            "aggregateAttributes", Scala.seq(attributes),
            "initialInputBufferOffset", distribution.isDefined() ? keys.size() : 0,
            "resultExpressions", Scala.seq(output),
            "child", child));
  }
}
