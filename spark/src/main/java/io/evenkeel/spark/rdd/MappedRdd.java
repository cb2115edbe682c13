package io.evenkeel.spark.rdd;

import io.evenkeel.spark.interop.JavaRdd;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;

/** Applies a function to each partition of another RDD. */
public final class MappedRdd<A, B> extends JavaRdd<B> {
  private static final long serialVersionUID = 1;

  /** The partition's index is this RDD's, which need not be the task's. */
  public interface PartitionFunction<A, B> extends Serializable {
    Iterator<B> apply(Iterator<A> input, int partition, TaskContext task);
  }

  /** Maps one element. */
  public interface ElementFunction<A, B> extends Function<A, B>, Serializable {}

  /** Looks at one element. */
  public interface Observer<A> extends Consumer<A>, Serializable {}

  private final RDD<A> parent;
  private final PartitionFunction<A, B> function;

  public MappedRdd(RDD<A> parent, Class<B> type, PartitionFunction<A, B> function) {
    super(parent.context(), List.of(createOneToOneDependency(parent)), type);
    this.parent = parent;
    this.function = function;
  }

  public static <A, B> RDD<B> ofEach(RDD<A> parent, Class<B> type, ElementFunction<A, B> function) {
    return new MappedRdd<>(
        parent,
        type,
        (input, partition, task) ->
            new PullIterator<>(() -> input.hasNext() ? function.apply(input.next()) : null));
  }

  public static <A> RDD<A> peeking(RDD<A> parent, Class<A> type, Observer<A> observer) {
    return ofEach(
        parent,
        type,
        element -> {
          observer.accept(element);
          return element;
        });
  }

  @Override
  public Partition[] getPartitions() {
    return parent.partitions();
  }

  @Override
  protected Iterator<B> open(Partition partition, TaskContext task) {
    return function.apply(read(parent, partition, task), partition.index(), task);
  }
}
