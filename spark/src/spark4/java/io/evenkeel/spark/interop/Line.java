package io.evenkeel.spark.interop;

import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.FunctionTableSubqueryArgumentExpression;
import org.apache.spark.sql.catalyst.plans.logical.CTERelationRef;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.util.UnsafeRowUtils;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.ui.WebUIPage;
import org.json4s.JString;
import scala.collection.immutable.Seq;
import scala.xml.Node;

/** Calls that differ between Spark 3 and Spark 4. */
public final class Line {
  private Line() {}

  /** False for collated text, whose equal values can differ in their bytes. */
  public static boolean isBinaryStable(DataType type) {
    return UnsafeRowUtils.isBinaryStable(type);
  }

  public static boolean isPartitioned(FunctionTableSubqueryArgumentExpression table) {
    return table.hasRepartitioning();
  }

  public static boolean isRecursive(CTERelationRef reference) {
    return reference.recursive();
  }

  public static List<Expression> parametersOf(UnresolvedHint hint) {
    return Scala.list(hint.parameters());
  }

  /** False for a client of Spark Connect. */
  static boolean isLocal(Dataset<?> dataset) {
    return dataset instanceof org.apache.spark.sql.classic.Dataset;
  }

  static Dataset<Row> toDataset(SparkSession session, LogicalPlan plan) {
    return org.apache.spark.sql.classic.Dataset.ofRows(
        (org.apache.spark.sql.classic.SparkSession) session, plan);
  }

  static boolean hasFailed(QueryStageExec stage) {
    return stage.hasFailed();
  }

  static Object json(String text) {
    return new JString(text);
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
