package io.evenkeel.spark.rules;

import io.evenkeel.spark.interop.JavaPlan;
import io.evenkeel.spark.interop.Scala;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.joins.ShuffledJoin;

/**
 * Hides its child, and a join's order, from Spark's rules. It exists only between {@link
 * HideJoinOrder} and {@link ReplaceJoins}.
 */
public final class EvenkeelUnordered extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final SparkPlan child;

  public EvenkeelUnordered(SparkPlan child) {
    super(child);
    this.child = child;
  }

  SparkPlan child() {
    return child;
  }

  @Override
  public Partitioning outputPartitioning() {
    return child.outputPartitioning();
  }

  @Override
  protected List<SortOrder> ordering() {
    return child instanceof ShuffledJoin ? List.of() : Scala.list(child.outputOrdering());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child.execute();
  }
}
