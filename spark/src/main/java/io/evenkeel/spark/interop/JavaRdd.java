package io.evenkeel.spark.interop;

import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.OneToOneDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import scala.collection.immutable.Seq;

/** An RDD written in Java. */
public abstract class JavaRdd<T> extends RDD<T> {
  private static final long serialVersionUID = 1;

  protected JavaRdd(SparkContext context, List<? extends Dependency<?>> parents, Class<T> type) {
    super(context, Scala.seq(parents), Scala.classTag(type));
  }

  protected abstract Iterator<T> open(Partition partition, TaskContext context);

  protected List<String> preferredHosts(Partition partition) {
    return List.of();
  }

  protected static <E> Iterator<E> read(RDD<E> parent, Partition partition, TaskContext context) {
    return Scala.iterator(parent.iterator(partition, context));
  }

  protected static <E> Dependency<E> createOneToOneDependency(RDD<E> parent) {
    return new OrderedDependency<>(parent);
  }

  /**
   * Partition i needs the parent's partition {@code parentPartitions[i]}, unless it is negative.
   */
  protected static <E> Dependency<E> narrowDependency(RDD<E> parent, int[] parentPartitions) {
    return new Mapping<>(parent, parentPartitions);
  }

  @Override
  public final scala.collection.Iterator<T> compute(Partition partition, TaskContext context) {
    return Scala.scalaIterator(open(partition, context));
  }

  @Override
  public final Seq<String> getPreferredLocations(Partition partition) {
    return Scala.seq(preferredHosts(partition));
  }

  /**
   * Applies {@link SerializationOrder}, since an RDD's dependencies are written before its fields.
   */
  private static final class OrderedDependency<E> extends OneToOneDependency<E> {
    private static final long serialVersionUID = 1;

    OrderedDependency(RDD<E> parent) {
      super(parent);
    }

    private Object writeReplace() {
      List<RDD<?>> ancestors =
          SerializationOrder.<RDD<?>>listPredecessors(rdd(), OrderedDependency::listNarrowParents);
      return ancestors.isEmpty()
          ? new OneToOneDependency<>(rdd())
          : new SerializedDependency(Stream.concat(ancestors.stream(), Stream.of(rdd())).toList());
    }

    private static List<RDD<?>> listNarrowParents(RDD<?> rdd) {
      return Scala.list(rdd.dependencies()).stream()
          .filter(NarrowDependency.class::isInstance)
          .<RDD<?>>map(Dependency::rdd)
          .toList();
    }
  }

  /**
   * @param lineage ends with the parent
   */
  private record SerializedDependency(List<RDD<?>> lineage) implements Serializable {
    private Object readResolve() {
      return new OneToOneDependency<>(lineage.get(lineage.size() - 1));
    }
  }

  private static final class Mapping<E> extends NarrowDependency<E> {
    private static final long serialVersionUID = 1;

    private final int[] parentPartitions;

    Mapping(RDD<E> parent, int[] parentPartitions) {
      super(parent);
      this.parentPartitions = parentPartitions;
    }

    @Override
    public Seq<Object> getParents(int partition) {
      int parent = parentPartitions[partition];
      return Scala.seq(parent < 0 ? List.of() : List.of(parent));
    }
  }
}
