package io.evenkeel.spark.order;

import io.evenkeel.spark.interop.JavaPlan;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * A node that changes when its first child runs, and nothing else. Plans compare equal without it.
 */
abstract class Marker extends JavaPlan {
  private static final long serialVersionUID = 1;

  Marker(Object... constructorArguments) {
    super(constructorArguments);
  }

  public final SparkPlan child() {
    return children().head();
  }

  @Override
  protected final boolean keepsRowsInPlace() {
    return true;
  }

  @Override
  public final SparkPlan doCanonicalize() {
    return child().canonicalized();
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    return child().execute();
  }
}
