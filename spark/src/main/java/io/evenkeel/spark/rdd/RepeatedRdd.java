package io.evenkeel.spark.rdd;

import io.evenkeel.spark.interop.JavaRdd;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;

/** The same elements in every partition, such as those of a broadcast. */
public final class RepeatedRdd<T> extends JavaRdd<T> {
  private static final long serialVersionUID = 1;

  /** Opens the elements in a task. */
  public interface Elements<T> extends Serializable {
    Iterator<T> open();
  }

  private record Numbered(int index) implements Partition {}

  private final int partitions;
  private final Elements<T> elements;

  public RepeatedRdd(SparkContext context, int partitions, Class<T> type, Elements<T> elements) {
    super(context, List.of(), type);
    this.partitions = partitions;
    this.elements = elements;
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, partitions).mapToObj(Numbered::new).toArray(Partition[]::new);
  }

  @Override
  protected Iterator<T> open(Partition partition, TaskContext task) {
    return elements.open();
  }
}
