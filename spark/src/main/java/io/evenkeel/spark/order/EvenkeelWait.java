package io.evenkeel.spark.order;

import org.apache.spark.sql.execution.SparkPlan;

/** Gives its first child's rows. Its second is a gate, which AQE takes for an input. */
public final class EvenkeelWait extends Marker {
  private static final long serialVersionUID = 1;

  public EvenkeelWait(SparkPlan child, SparkPlan gate) {
    super(child, gate);
  }
}
