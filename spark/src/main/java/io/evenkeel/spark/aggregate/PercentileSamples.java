package io.evenkeel.spark.aggregate;

import io.evenkeel.spark.interop.Aggregates;
import io.evenkeel.spark.interop.Expressions;
import io.evenkeel.spark.interop.Scala;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.UnsafeArrayData;
import org.apache.spark.sql.catalyst.expressions.aggregate.Percentile;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.ObjectType;

/**
 * Computes any number of percentiles with one aggregate. A <i>sample</i> is a value with its
 * cumulative count. A group's samples are its largest value and the two values next to each
 * percentile. Spark's own function is evaluated on them, with each omitted value counted as the
 * next sample, which leaves the same value at every rank that it reads.
 */
public final class PercentileSamples {
  private PercentileSamples() {}

  /** True for the samples, and for the rows of a group with only NULLs. */
  static Expression createSampleCondition(
      List<Double> percentages, Expression count, Expression cumulativeCount, Expression total) {
    double[] sorted = percentages.stream().mapToDouble(Double::doubleValue).sorted().toArray();
    return Expressions.call(
        PercentileSamples.class,
        "isSample",
        DataTypes.BooleanType,
        new Literal(
            UnsafeArrayData.fromPrimitiveArray(sorted), new ArrayType(DataTypes.DoubleType, false)),
        count,
        cumulativeCount,
        total);
  }

  static Expression createSample(Expression value, Expression cumulativeCount) {
    return CreateStruct.apply(Scala.seq(List.of(value, cumulativeCount)));
  }

  /** The result of {@code function}, given an array of {@code samples} that is not empty. */
  static Expression createResult(Percentile function, Expression samples) {
    Percentile bound =
        new Percentile(
            new BoundReference(0, function.child().dataType(), true),
            function.percentageExpression());
    return Expressions.call(
        PercentileSamples.class,
        function.dataType() instanceof ArrayType ? "evaluateArray" : "evaluateScalar",
        function.dataType(),
        new Literal(bound, new ObjectType(Percentile.class)),
        samples);
  }

  /** Generated code calls this for a value that occurs {@code count} times. */
  public static boolean isSample(
      ArrayData sortedPercentages, long count, long cumulativeCount, long total) {
    long firstRank = cumulativeCount - count;
    int low = 0;
    int high = sortedPercentages.numElements();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (ValueFunctions.getUpperRank(total, sortedPercentages.getDouble(middle)) < firstRank) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return cumulativeCount == total
        || (low < sortedPercentages.numElements()
            && ValueFunctions.getLowerRank(total, sortedPercentages.getDouble(low))
                < cumulativeCount);
  }

  /** Generated code calls this. */
  public static double evaluateScalar(Percentile function, ArrayData samples) {
    return (Double) evaluate(function, samples);
  }

  /** Generated code calls this. */
  public static ArrayData evaluateArray(Percentile function, ArrayData samples) {
    return (ArrayData) evaluate(function, samples);
  }

  private static Object evaluate(Percentile function, ArrayData samples) {
    DataType type = function.child().dataType();
    InternalRow[] sorted = new InternalRow[samples.numElements()];
    Arrays.setAll(sorted, index -> samples.getStruct(index, 2));
    Arrays.sort(sorted, Comparator.comparingLong(sample -> sample.getLong(1)));
    Object[] values = new Object[sorted.length];
    long[] counts = new long[sorted.length];
    for (int index = 0; index < sorted.length; index++) {
      values[index] = sorted[index].get(0, type);
      counts[index] = sorted[index].getLong(1) - (index == 0 ? 0 : sorted[index - 1].getLong(1));
    }
    return function.eval(Aggregates.createPercentileBuffer(values, counts));
  }
}
