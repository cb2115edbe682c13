package io.evenkeel.spark.condition;

import io.evenkeel.spark.interop.Expressions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;

/** What some columns stand for. */
public record Definitions(Map<ExprId, Expression> byColumn) {
  public static final Definitions NONE = new Definitions(Map.of());

  /** The aliases among the columns of a projection or an aggregate. */
  public static Definitions in(List<NamedExpression> columns) {
    Map<ExprId, Expression> byColumn = new HashMap<>();
    for (NamedExpression column : columns) {
      if (column instanceof Alias alias) {
        byColumn.put(alias.exprId(), alias.child());
      }
    }
    return new Definitions(byColumn);
  }

  public boolean isEmpty() {
    return byColumn.isEmpty();
  }

  public Expression inline(Expression expression) {
    return Expressions.substitute(
        expression, column -> byColumn.getOrDefault(column.exprId(), column));
  }
}
