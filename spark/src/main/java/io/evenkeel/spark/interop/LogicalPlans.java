package io.evenkeel.spark.interop;

import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Explode;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/** Builds and inspects Spark's logical plans from Java. */
public final class LogicalPlans {
  private LogicalPlans() {}

  /** The analyzed plan of a Dataset. */
  public static LogicalPlan of(Dataset<?> dataset) {
    if (!Line.isLocal(dataset)) {
      throw new IllegalArgumentException(
          "Evenkeel's Java API needs a classic Spark session, not Spark Connect");
    }
    return dataset.queryExecution().analyzed();
  }

  public static Dataset<Row> toDataset(SparkSession session, LogicalPlan plan) {
    return Line.toDataset(session, plan);
  }

  public static List<LogicalPlan> children(LogicalPlan plan) {
    return Scala.list(plan.children());
  }

  public static List<Attribute> output(LogicalPlan plan) {
    return Scala.list(plan.output());
  }

  public static LogicalPlan mapChildren(LogicalPlan plan, UnaryOperator<LogicalPlan> rewrite) {
    return plan.withNewChildren(Scala.seq(children(plan).stream().map(rewrite).toList()));
  }

  public static LogicalPlan rewriteUp(LogicalPlan plan, UnaryOperator<LogicalPlan> rewrite) {
    return rewrite.apply(mapChildren(plan, child -> rewriteUp(child, rewrite)));
  }

  public static LogicalPlan mapExpressions(LogicalPlan node, UnaryOperator<Expression> rewrite) {
    return (LogicalPlan) node.mapExpressions(rewrite::apply);
  }

  /** Rewrites the hints that the analyzer has yet to resolve, from the bottom up. */
  public static LogicalPlan resolveHints(
      LogicalPlan plan, Function<UnresolvedHint, LogicalPlan> resolve) {
    if (!plan.containsPattern(TreePattern.UNRESOLVED_HINT())) {
      return plan;
    }
    LogicalPlan below = mapChildren(plan, child -> resolveHints(child, resolve));
    return below instanceof UnresolvedHint hint ? resolve.apply(hint) : below;
  }

  /** A table or view, still to be looked up. Dots part the name, except between backticks. */
  public static LogicalPlan table(String name) {
    return new UnresolvedRelation(
        UnresolvedAttribute.parseAttributeName(name), CaseInsensitiveStringMap.empty(), false);
  }

  public static Alias alias(Expression value, String name) {
    return new Alias(
        value,
        name,
        NamedExpression.newExprId(),
        Scala.seq(List.of()),
        Option.empty(),
        Scala.seq(List.of()));
  }

  public static LogicalPlan project(List<? extends NamedExpression> columns, LogicalPlan child) {
    return new Project(Scala.seq(columns), child);
  }

  /** Repeats each row of the child for each element of the array, which becomes a last column. */
  public static LogicalPlan explode(Expression array, Attribute element, LogicalPlan child) {
    return new Generate(
        new Explode(array),
        Scala.seq(List.of()),
        false,
        Option.empty(),
        Scala.seq(List.of(element)),
        child);
  }

  /** A join with the type and hints of the given one. */
  public static Join rejoin(Join join, LogicalPlan left, LogicalPlan right, Expression condition) {
    return new Join(left, right, join.joinType(), Option.apply(condition), join.hint());
  }
}
