package io.evenkeel.spark.rdd;

import io.evenkeel.spark.interop.JavaRdd;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.jspecify.annotations.Nullable;

/** An RDD whose every partition is some partition of another RDD, or is empty. */
public final class PickedRdd<T> extends JavaRdd<T> {
  private static final long serialVersionUID = 1;

  /** One partition of one RDD. */
  public record Pick<T>(@Nullable RDD<T> rdd, int partition) {
    public static <T> Pick<T> nothing() {
      return new Pick<>(null, -1);
    }
  }

  private record Picked(int index, int parent, @Nullable Partition partition)
      implements Partition {}

  private final List<RDD<T>> parents;
  private final transient List<Pick<T>> picks;

  public static <T> RDD<T> of(SparkContext context, List<Pick<T>> picks, Class<T> type) {
    List<RDD<T>> parents =
        picks.stream().map(Pick::rdd).filter(rdd -> rdd != null).distinct().toList();
    return new PickedRdd<>(context, parents, picks, type);
  }

  /** Some partitions of one RDD. */
  public static <T> RDD<T> of(RDD<T> parent, List<Integer> partitions, Class<T> type) {
    return of(
        parent.context(),
        partitions.stream().map(index -> new Pick<>(parent, index)).toList(),
        type);
  }

  /** The partitions of several RDDs, one after the other. */
  public static <T> RDD<T> concat(List<RDD<T>> parents, Class<T> type) {
    List<Pick<T>> picks =
        parents.stream()
            .flatMap(parent ->
                IntStream.range(0, parent.getNumPartitions())
                    .mapToObj(index -> new Pick<>(parent, index)))
            .toList();
    return of(parents.get(0).context(), picks, type);
  }

  private PickedRdd(
      SparkContext context, List<RDD<T>> parents, List<Pick<T>> picks, Class<T> type) {
    super(context, parents.stream().map(parent -> dependency(parent, picks)).toList(), type);
    this.parents = parents;
    this.picks = picks;
  }

  private static <T> Dependency<T> dependency(RDD<T> parent, List<Pick<T>> picks) {
    return narrowDependency(
        parent,
        picks.stream()
            .mapToInt(pick -> parent.equals(pick.rdd()) ? pick.partition() : -1)
            .toArray());
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, picks.size()).mapToObj(this::partition).toArray(Partition[]::new);
  }

  private Partition partition(int index) {
    Pick<T> pick = picks.get(index);
    RDD<T> parent = pick.rdd();
    return parent == null
        ? new Picked(index, -1, null)
        : new Picked(index, parents.indexOf(parent), parent.partitions()[pick.partition()]);
  }

  @Override
  protected Iterator<T> open(Partition partition, TaskContext task) {
    Picked picked = (Picked) partition;
    return picked.partition() == null
        ? Collections.emptyIterator()
        : read(parents.get(picked.parent()), picked.partition(), task);
  }
}
