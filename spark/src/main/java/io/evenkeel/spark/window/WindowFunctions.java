package io.evenkeel.spark.window;

import io.evenkeel.core.decision.Reason;
import io.evenkeel.engine.window.Frame;
import io.evenkeel.engine.window.Measure.Pick;
import io.evenkeel.engine.window.Measure.Position;
import io.evenkeel.spark.balance.Lineage;
import io.evenkeel.spark.condition.Failures;
import io.evenkeel.spark.interop.Expressions;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AggregateWindowFunction;
import org.apache.spark.sql.catalyst.expressions.CumeDist;
import org.apache.spark.sql.catalyst.expressions.DenseRank;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Lag;
import org.apache.spark.sql.catalyst.expressions.Lead;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NTile;
import org.apache.spark.sql.catalyst.expressions.NthValue;
import org.apache.spark.sql.catalyst.expressions.OffsetWindowFunction;
import org.apache.spark.sql.catalyst.expressions.PercentRank;
import org.apache.spark.sql.catalyst.expressions.Rank;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;

/** Writes each of Spark's window functions as an expression over the engine's measures. */
public final class WindowFunctions {
  private static final List<Class<?>> COVERED =
      List.of(
          RowNumber.class,
          Rank.class,
          DenseRank.class,
          PercentRank.class,
          CumeDist.class,
          NTile.class,
          Lag.class,
          Lead.class,
          First.class,
          Last.class,
          Count.class,
          Sum.class,
          Average.class,
          Min.class,
          Max.class);

  private final WindowBuilder window;

  WindowFunctions(WindowBuilder window) {
    this.window = window;
  }

  /** Why {@link #translate} cannot be called. */
  static Optional<Reason> refusal(WindowExpression call) {
    Expression function = functionOf(call);
    if (!(Lineage.isAny(function, COVERED) || isFirstValue(function))
        || (call.windowFunction() instanceof AggregateExpression aggregate
            && (aggregate.isDistinct()
                || aggregate.filter().isDefined()
                || function.children().size() != 1))
        // Its NULL for an overflow would have to reach every later piece.
        || function.prettyName().startsWith("try_")
        // We compute the argument for every row, and Spark only for those in some frame.
        || (function.children().nonEmpty() && Failures.arePossibleIn(function.children().head()))) {
      return Optional.of(Reason.WINDOW_FUNCTION);
    }
    if ((function instanceof Min || function instanceof Max)
        && !WindowBuilder.isSortable(function.children().head())) {
      return Optional.of(Reason.UNSORTABLE_TYPE);
    }
    return Frames.of(call.windowSpec().frameSpecification()).isPresent()
        ? Optional.empty()
        : Optional.of(Reason.WINDOW_FRAME);
  }

  Expression translate(WindowExpression call) {
    Expression function = functionOf(call);
    Frame frame = Frames.of(call.windowSpec().frameSpecification()).orElseThrow();
    if (function instanceof NthValue first) {
      return window.pick(
          first.ignoreNulls() ? Pick.Kind.FIRST_NOT_NULL : Pick.Kind.FIRST, first.input(), frame);
    } else if (function instanceof OffsetWindowFunction offset) {
      return offset(offset);
    } else if (function instanceof AggregateWindowFunction) {
      return ranking(function);
    }
    Expression value = function.children().head();
    if (function instanceof First first) {
      return window.pick(
          first.ignoreNulls() ? Pick.Kind.FIRST_NOT_NULL : Pick.Kind.FIRST, value, frame);
    } else if (function instanceof Last last) {
      return window.pick(
          last.ignoreNulls() ? Pick.Kind.LAST_NOT_NULL : Pick.Kind.LAST, value, frame);
    } else if (function instanceof Min || function instanceof Max) {
      return window.pick(function instanceof Min ? Pick.Kind.MIN : Pick.Kind.MAX, value, frame);
    }
    return function instanceof Count
        ? window.count(value, frame)
        : Sums.translate((DeclarativeAggregate) function, frame, window);
  }

  private Expression offset(OffsetWindowFunction function) {
    int rows = Frames.rows(function.offset()).orElseThrow();
    Expression value = window.offset(function.input(), rows, function.ignoreNulls());
    // Java cannot name the method for the default, which is the last child.
    Expression otherwise = ((Expression) function).children().last();
    if (otherwise.dataType() instanceof NullType
        || (otherwise instanceof Literal constant && constant.value() == null)) {
      return value;
    }
    Expression found =
        function.ignoreNulls() && rows != 0
            ? value
            : window.offset(Literal.TrueLiteral(), rows, false);
    return new If(new IsNull(found), otherwise, value);
  }

  private Expression ranking(Expression function) {
    if (function instanceof PercentRank) {
      return ofPartition("percentRank", DataTypes.DoubleType, window.position(Position.RANK));
    } else if (function instanceof CumeDist) {
      return ofPartition("cumeDist", DataTypes.DoubleType, window.position(Position.LAST_PEER));
    } else if (function instanceof NTile tiles) {
      return ofPartition(
          "ntile", DataTypes.IntegerType, window.position(Position.ROW_NUMBER), tiles.buckets());
    }
    Position position =
        function instanceof Rank
            ? Position.RANK
            : function instanceof DenseRank ? Position.DENSE_RANK : Position.ROW_NUMBER;
    return Expressions.cast(window.position(position), DataTypes.IntegerType);
  }

  private Expression ofPartition(String method, DataType type, Expression... arguments) {
    return Expressions.call(
        WindowFunctions.class,
        method,
        type,
        Stream.concat(Stream.of(window.position(Position.PARTITION_ROWS)), Stream.of(arguments))
            .toArray(Expression[]::new));
  }

  /** Spark's optimizer turns some calls of {@code first} into this. */
  private static boolean isFirstValue(Expression function) {
    return function instanceof NthValue nth && Frames.rows(nth.offset()).equals(Optional.of(1));
  }

  private static Expression functionOf(WindowExpression call) {
    return call.windowFunction() instanceof AggregateExpression aggregate
        ? aggregate.aggregateFunction()
        : call.windowFunction();
  }

  /** Generated code calls this. */
  public static double percentRank(long rows, long rank) {
    return rows > 1 ? (double) (rank - 1) / (double) (rows - 1) : 0;
  }

  /** Generated code calls this. */
  public static double cumeDist(long rows, long lastPeer) {
    return (double) lastPeer / (double) rows;
  }

  /** The first tiles each take one of the rows that are left over. Generated code calls this. */
  public static int ntile(long rows, long rowNumber, int tiles) {
    long size = rows / tiles;
    long inLargerTiles = rows % tiles * (size + 1);
    long before = rowNumber - 1;
    return 1
        + (int)
            (before < inLargerTiles
                ? before / (size + 1)
                : rows % tiles + (before - inLargerTiles) / size);
  }
}
