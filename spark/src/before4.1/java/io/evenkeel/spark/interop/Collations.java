package io.evenkeel.spark.interop;

import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** Before 4.1, a join on collated text is left to Spark. */
public final class Collations {
  private Collations() {}

  public static boolean haveKeysFor(DataType type) {
    return Line.isBinaryStable(type);
  }

  /** A form of the value in which text compares byte by byte. Its type must have one. */
  public static Expression keyOf(Expression value) {
    if (!haveKeysFor(value.dataType())) {
      throw new IllegalArgumentException("No collation key for " + value.dataType().sql());
    }
    return value;
  }
}
