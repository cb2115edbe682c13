package io.evenkeel.spark.hotkeys;

import io.evenkeel.spark.interop.Line;
import io.evenkeel.spark.interop.LogicalPlans;
import io.evenkeel.spark.interop.TableFunctions;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The SQL table function {@code evenkeel_hot_keys}: turns its arguments into a plan. */
public final class HotKeysFunction {
  private static final String NAME = "evenkeel_hot_keys";
  private static final String MIN_SHARE = "min_share";
  private static final String SYNTAX =
      NAME + "('table' | TABLE(query), 'column' [, 'column' ...] [, [min_share =>] 0.01])";

  private HotKeysFunction() {}

  public static void register(SparkSessionExtensions extensions) {
    String usage = SYNTAX + " - Lists the keys that hold at least that share of the rows.";
    TableFunctions.inject(extensions, NAME, usage, HotKeysFunction::plan);
  }

  private static LogicalPlan plan(List<Expression> arguments) {
    if (arguments.size() < 2) {
      throw misuse("needs a table and at least one key column");
    }
    Expression last = arguments.get(arguments.size() - 1);
    boolean hasMinShare =
        last instanceof NamedArgumentExpression || last.dataType() instanceof NumericType;
    List<Expression> columns = arguments.subList(1, arguments.size() - (hasMinShare ? 1 : 0));
    return HotKeyQuery.plan(
        input(arguments.get(0)),
        columns.stream().map(column -> name(column, "column")).toList(),
        hasMinShare ? minShare(last) : HotKeyQuery.DEFAULT_MIN_SHARE);
  }

  private static LogicalPlan input(Expression argument) {
    if (!(argument instanceof FunctionTableSubqueryArgumentExpression table)) {
      return LogicalPlans.table(name(argument, "table"));
    }
    if (Line.isPartitioned(table) || table.isCorrelated()) {
      throw misuse("takes no TABLE argument that is partitioned or refers to an outer query");
    }
    return table.plan();
  }

  private static String name(Expression argument, String kind) {
    if (constant(argument) instanceof UTF8String name && name.numBytes() > 0) {
      return name.toString();
    }
    throw misuse("needs a %s name as a constant string, but got %s".formatted(kind, argument));
  }

  private static double minShare(Expression argument) {
    if (argument instanceof NamedArgumentExpression named) {
      if (!named.key().equalsIgnoreCase(MIN_SHARE)) {
        throw misuse("has no parameter named " + named.key());
      }
      return minShare(named.value());
    }
    Object value = argument.dataType() instanceof NumericType ? constant(argument) : null;
    if (value == null) {
      throw misuse("needs the minimum share as a constant number, but got " + argument);
    }
    return value instanceof Decimal decimal ? decimal.toDouble() : ((Number) value).doubleValue();
  }

  private static @Nullable Object constant(Expression argument) {
    return argument.foldable() ? argument.eval(InternalRow.empty()) : null;
  }

  private static IllegalArgumentException misuse(String problem) {
    return new IllegalArgumentException("%s %s. Usage: %s".formatted(NAME, problem, SYNTAX));
  }
}
