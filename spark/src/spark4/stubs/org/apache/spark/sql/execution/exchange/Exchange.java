package org.apache.spark.sql.execution.exchange;

import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnaryExecNode;
import scala.Function1;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/**
 * Shows javac the signatures of Spark's class with their proper types. scalac emits erased ones,
 * which javac takes for illegal overrides, so it refuses any subclass of the real class. This file
 * is only read while compiling. No class is made from it.
 */
public abstract class Exchange extends SparkPlan implements UnaryExecNode {
  @Override
  public native Seq<Attribute> output();

  @Override
  public final native Seq<SparkPlan> children();

  @Override
  public final native SparkPlan mapChildren(Function1<SparkPlan, SparkPlan> f);

  @Override
  public final native SparkPlan withNewChildrenInternal(IndexedSeq<SparkPlan> children);

  @Override
  public native String verboseStringWithOperatorId();
}
