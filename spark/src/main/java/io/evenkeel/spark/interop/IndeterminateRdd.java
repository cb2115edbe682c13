package io.evenkeel.spark.interop;

import java.util.Iterator;
import java.util.List;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import scala.Enumeration;

/** Its parent's elements, declared to the scheduler as different on each recomputation. */
final class IndeterminateRdd<T> extends JavaRdd<T> {
  private static final long serialVersionUID = 1;

  private final RDD<T> parent;

  IndeterminateRdd(RDD<T> parent, Class<T> type) {
    super(parent.context(), List.of(createOneToOneDependency(parent)), type);
    this.parent = parent;
  }

  @Override
  public Partition[] getPartitions() {
    return parent.partitions();
  }

  @Override
  protected Iterator<T> open(Partition partition, TaskContext task) {
    return read(parent, partition, task);
  }

  @Override
  public Enumeration.Value getOutputDeterministicLevel() {
    return DeterministicLevel.INDETERMINATE();
  }
}
