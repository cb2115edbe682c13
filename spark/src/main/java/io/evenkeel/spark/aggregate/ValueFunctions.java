package io.evenkeel.spark.aggregate;

import io.evenkeel.engine.window.Frame;
import io.evenkeel.engine.window.Frame.Edge;
import io.evenkeel.engine.window.Measure;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.interop.Aggregates;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.Scala;
import io.evenkeel.spark.window.WindowBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BitwiseNot;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Mode;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.expressions.aggregate.PercentileBase;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.ObjectType;
import org.jspecify.annotations.Nullable;

/**
 * Writes each function that needs all of a group's values as measures of a window over those
 * values, and plain aggregates of the result. A value may come in several rows, each with a weight.
 */
public final class ValueFunctions {
  /**
   * Up to this many percentages, each gets two aggregates of its own, which run in generated code.
   * More share one aggregate of {@link PercentileSamples}.
   */
  private static final int MAX_SEPARATE_PERCENTAGES = 4;

  private final Attribute value;
  private final Attribute weight;
  private final WindowBuilder window;
  private final List<NamedExpression> inputs = new ArrayList<>();
  private final List<AggregateExpression> calls = new ArrayList<>();

  /** For those of {@link #calls} that read few rows, a condition that is true for these rows. */
  private final List<Expression> rowConditions = new ArrayList<>();

  private final List<Double> percentages;
  private @Nullable Expression percentileSamples;

  /**
   * @param translated all the calls that will be passed to {@link #translate}
   */
  ValueFunctions(
      List<AggregateExpression> translated,
      List<Expression> keys,
      List<Attribute> columns,
      Attribute value,
      Attribute weight) {
    percentages =
        translated.stream()
            .flatMap(call ->
                call.aggregateFunction() instanceof Percentile percentile
                    ? percentagesOf(percentile).stream()
                    : Stream.empty())
            .toList();
    this.value = value;
    this.weight = weight;
    List<SortOrder> ordering =
        Stream.concat(keys.stream(), Stream.of(value)).map(Expressions::rising).toList();
    window = new WindowBuilder(columns, ordering, keys.size(), 1);
  }

  /** Spark's first half of these gives as many values as it reads different ones. */
  static boolean needsAllValues(AggregateExpression call) {
    return Lineage.isAny(
        call.aggregateFunction(), List.of(PercentileBase.class, CollectSet.class, Mode.class));
  }

  static boolean covers(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    DataType type = function.children().head().dataType();
    if (function instanceof Percentile percentile) {
      return type instanceof NumericType
          && !percentile.reverse()
          && !percentagesOf(percentile).isEmpty()
          && percentile.frequencyExpression() instanceof Literal frequency
          && frequency.value() instanceof Number number
          && number.longValue() == 1;
    }
    // Of tied values a plain mode gives one by the order of a hash table, which a job may rely on.
    return Lineage.hasOneFormPerValue(type)
        && (function instanceof Mode mode
            ? Aggregates.prefersLowest(mode).isPresent()
            : function instanceof CollectSet
                && !((ArrayType) function.dataType()).containsNull()
                // Spark orders a set of these by the hashes of another form.
                && !(type instanceof BinaryType));
  }

  /** NULL for a row that the call's FILTER drops. */
  static Expression argumentOf(AggregateExpression call) {
    Expression argument = call.aggregateFunction().children().head();
    return Scala.optional(call.filter())
        .<Expression>map(filter -> onlyIf(filter, argument))
        .orElse(argument);
  }

  WindowBuilder window() {
    return window;
  }

  /** What {@link #calls} read, in terms of the window's output. */
  List<NamedExpression> inputs() {
    return inputs;
  }

  List<AggregateExpression> calls() {
    return calls;
  }

  /** The window's rows that {@link #calls} need, which for sets and samples alone are few. */
  SparkPlan neededRowsOf(SparkPlan windowed) {
    return rowConditions.size() == calls.size()
        ? new FilterExec(rowConditions.stream().reduce(Or::new).orElseThrow(), windowed)
        : windowed;
  }

  /** The result in terms of those of {@link #calls}. */
  Expression translate(AggregateExpression call) {
    if (call.aggregateFunction() instanceof Percentile percentile) {
      return percentages.size() > MAX_SEPARATE_PERCENTAGES
          ? translateBySamples(percentile)
          : percentile(percentile);
    }
    return call.aggregateFunction() instanceof Mode mode ? mode(mode) : set();
  }

  private Expression translateBySamples(Percentile function) {
    if (percentileSamples == null) {
      Expression cumulativeCount = weights(new Frame(Edge.PARTITION, Edge.PEERS));
      Expression isSample =
          PercentileSamples.createSampleCondition(
              percentages,
              weights(new Frame(Edge.PEERS, Edge.PEERS)),
              cumulativeCount,
              weights(Frame.WHOLE));
      rowConditions.add(isSample);
      // A set, because any number of rows may hold the same value.
      percentileSamples =
          aggregate(
              CollectSet::new,
              onlyIf(
                  new And(new IsNotNull(value), isSample),
                  PercentileSamples.createSample(value, cumulativeCount)));
    }
    return onlyIf(
        new GreaterThan(new Size(percentileSamples), Expressions.integer(0)),
        PercentileSamples.createResult(function, percentileSamples));
  }

  private Expression percentile(Percentile function) {
    Expression rows = aggregate(Max::new, weights(Frame.WHOLE));
    List<Expression> results = new ArrayList<>();
    for (double percentage : percentagesOf(function)) {
      Expression share = new Literal(percentage, DataTypes.DoubleType);
      Expression lower =
          valueAt(
              Expressions.call(
                  ValueFunctions.class,
                  "getLowerRank",
                  DataTypes.LongType,
                  weights(Frame.WHOLE),
                  share));
      Expression higher =
          valueAt(
              Expressions.call(
                  ValueFunctions.class,
                  "getUpperRank",
                  DataTypes.LongType,
                  weights(Frame.WHOLE),
                  share));
      Percentile single = new Percentile(new BoundReference(0, value.dataType(), true), share);
      Expression between =
          Expressions.call(
              ValueFunctions.class,
              "between",
              DataTypes.DoubleType,
              new Literal(single, new ObjectType(Percentile.class)),
              CreateStruct.apply(Scala.seq(List.of(lower, higher))),
              rows,
              share);
      results.add(
          new KnownNotNull(
              new If(
                  new EqualTo(lower, higher),
                  Expressions.cast(lower, DataTypes.DoubleType),
                  between)));
    }
    Expression result =
        function.dataType() instanceof ArrayType
            ? new CreateArray(Scala.seq(results))
            : results.get(0);
    return onlyIf(new GreaterThan(rows, Expressions.bigint(0)), result);
  }

  /** The place counts from zero. */
  private Expression valueAt(Expression place) {
    return aggregate(
        Min::new,
        onlyIf(new GreaterThan(weights(new Frame(Edge.PARTITION, Edge.PEERS)), place), value));
  }

  private Expression mode(Mode function) {
    Expression count = weights(new Frame(Edge.PEERS, Edge.PEERS));
    boolean lowest = Aggregates.prefersLowest(function).orElseThrow();
    Expression ranked =
        CreateStruct.apply(Scala.seq(List.of(lowest ? new BitwiseNot(count) : count, value)));
    Expression best = aggregate(lowest ? Min::new : Max::new, onlyIf(new IsNotNull(value), ranked));
    return Expressions.field(best, 1);
  }

  private Expression set() {
    rowConditions.add(new IsNotNull(window.distinct(value)));
    return Sets.of(aggregate(CollectList::new, window.distinct(value)), value.dataType());
  }

  private Expression weights(Frame frame) {
    return window.total(Measure.Total.Kind.WRAPPING_SUM, weight, frame, DataTypes.LongType);
  }

  private Expression aggregate(
      Function<Expression, AggregateFunction> function, Expression argument) {
    Alias input = LogicalPlans.alias(argument, "picked");
    AggregateExpression call = function.apply(input.toAttribute()).toAggregateExpression();
    inputs.add(input);
    calls.add(Aggregates.inMode(call, Partial$.MODULE$));
    return call.resultAttribute();
  }

  private static Expression onlyIf(Expression condition, Expression value) {
    return new If(condition, value, Expressions.nullOf(value.dataType()));
  }

  private static List<Double> percentagesOf(Percentile function) {
    Object constant = function.percentageExpression().eval(null);
    return constant instanceof ArrayData array
        ? DoubleStream.of(array.toDoubleArray()).boxed().toList()
        : List.of((Double) constant);
  }

  /** Generated code calls this. */
  public static long getLowerRank(long rows, double share) {
    return (long) Math.floor((double) (rows - 1) * share);
  }

  /** Generated code calls this. */
  public static long getUpperRank(long rows, double share) {
    return (long) Math.ceil((double) (rows - 1) * share);
  }

  /**
   * Has Spark interpolate, since its lines round differently. All values up to the lower of the two
   * count as that, and the rest as the higher. Generated code calls this.
   */
  public static double between(Percentile function, InternalRow pair, long rows, double share) {
    DataType type = function.child().dataType();
    long lowerRows = getLowerRank(rows, share) + 1;
    return (Double)
        function.eval(
            Aggregates.createPercentileBuffer(
                new Object[] {pair.get(0, type), pair.get(1, type)},
                new long[] {lowerRows, rows - lowerRows}));
  }
}
