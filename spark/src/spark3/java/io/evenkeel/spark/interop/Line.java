package io.evenkeel.spark.interop;

import java.util.List;
import java.util.function.Function;
import javax.servlet.http.HttpServletRequest;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.CreateArray;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.ui.WebUIPage;
import org.json4s.JsonAST;
import scala.collection.Seq;
import scala.xml.Node;

/** Calls that differ between Spark 3 and Spark 4. */
public final class Line {
  private Line() {}

  /** False for collated text, whose equal values can differ in their bytes. */
  public static boolean isBinaryStable(DataType type) {
    return true;
  }

  public static boolean isPartitioned(FunctionTableSubqueryArgumentExpression table) {
    return false;
  }

  public static boolean isRecursive(CTERelationRef reference) {
    return false;
  }

  public static List<Expression> parametersOf(UnresolvedHint hint) {
    return Scala.list(hint.parameters()).stream().map(Line::toExpression).toList();
  }

  /** A hint on a DataFrame holds plain values. */
  private static Expression toExpression(Object parameter) {
    if (parameter instanceof Column column) {
      return column.expr();
    }
    if (parameter instanceof Seq<?> values) {
      return new CreateArray(
          Scala.seq(Scala.list(values).stream().map(Line::toExpression).toList()));
    }
    return parameter instanceof Expression expression
        ? expression
        : Literal$.MODULE$.apply(parameter);
  }

  /** False for a client of Spark Connect. */
  static boolean isLocal(Dataset<?> dataset) {
    return true;
  }

  static Dataset<Row> toDataset(SparkSession session, LogicalPlan plan) {
    return Dataset.ofRows(session, plan);
  }

  /** Spark 3 prepares stages on the thread that records their failures, so none shows meanwhile. */
  static boolean hasFailed(QueryStageExec stage) {
    return false;
  }

  static Object json(String text) {
    return new JsonAST.JString(text);
  }

  /**
   * @param content gives the page's nodes for a request
   */
  static WebUIPage page(Function<Object, Object> content) {
    return new WebUIPage("") {
      @Override
      @SuppressWarnings("unchecked")
      public Seq<Node> render(HttpServletRequest request) {
        return (Seq<Node>) content.apply(request);
      }
    };
  }
}
