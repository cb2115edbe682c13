package io.evenkeel.spark.interop;

import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import scala.Tuple3;

/** Hooks Java functions into SQL's {@code FROM} clause. */
public final class TableFunctions {
  private TableFunctions() {}

  /**
   * Adds a table function to every session that is built with these extensions.
   *
   * @param builder is given resolved arguments, and may return a plan that is not resolved yet
   */
  public static void inject(
      SparkSessionExtensions extensions,
      String name,
      String usage,
      Function<List<Expression>, LogicalPlan> builder) {
    extensions.injectTableFunction(
        new Tuple3<>(
            new FunctionIdentifier(name),
            new ExpressionInfo(
                TableFunctions.class.getName(), null, name, usage, "", "", "", "", "", "", ""),
            arguments -> builder.apply(Scala.list(arguments))));
  }
}
