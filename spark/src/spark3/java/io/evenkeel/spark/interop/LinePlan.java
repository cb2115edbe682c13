package io.evenkeel.spark.interop;

import java.util.List;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.IndexedSeq;

/** The method of a plan whose parameter is another class in each Scala version. */
abstract class LinePlan extends SparkPlan {
  private static final long serialVersionUID = 1;

  /** What takes this node's place when its children change. */
  protected abstract SparkPlan withChildren(List<SparkPlan> newChildren);

  @Override
  public final SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> newChildren) {
    return withChildren(Scala.list(newChildren));
  }
}
