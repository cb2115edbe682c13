package io.evenkeel.spark.interop;

import org.apache.spark.sql.catalyst.expressions.CollationKey;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/** Spark gives a key for text of any collation, wherever it is nested. */
public final class Collations {
  private Collations() {}

  public static boolean haveKeysFor(DataType type) {
    return true;
  }

  /** A form of the value in which text compares byte by byte. */
  public static Expression keyOf(Expression value) {
    return CollationKey.injectCollationKey(value);
  }
}
