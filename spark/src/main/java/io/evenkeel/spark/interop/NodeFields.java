package io.evenkeel.spark.interop;

import io.evenkeel.core.plan.Layout;
import java.io.Serializable;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;

/**
 * What a Scala case class would derive from a plan node's constructor arguments: its product,
 * equality, children and copies. It also holds the lazy value that each node has: its metrics.
 *
 * <p>Lists are shown to Spark as {@code Seq}, since it looks for expressions nowhere else.
 */
final class NodeFields implements Serializable {
  private static final long serialVersionUID = 1;

  private final @Nullable Object[] values;
  private @Nullable Metrics metrics;

  /** For {@link SerializationOrder}. Fields are written in the order of their names. */
  @SuppressWarnings("UnusedVariable") // Only serialization reads it.
  private List<SparkPlan> predecessors = List.of();

  NodeFields(@Nullable Object... arguments) {
    values =
        Arrays.stream(arguments)
            .map(value -> value instanceof List<?> list ? Scala.seq(list) : value)
            .toArray();
  }

  /** Has a lock of its own, since a node's may be held for as long as its inputs run. */
  synchronized Metrics metrics(Supplier<Metrics> create) {
    if (metrics == null) {
      metrics = create.get();
    }
    return metrics;
  }

  /**
   * Spark sends some operators to every task, with all below them. A layout has an entry for each
   * task.
   */
  private Object writeReplace() {
    NodeFields sent =
        new NodeFields(
            Arrays.stream(values).map(value -> value instanceof Layout ? null : value).toArray());
    sent.metrics = metrics;
    sent.predecessors =
        children().stream()
            .flatMap(child -> SerializationOrder.listPredecessors(child, Plans::children).stream())
            .toList();
    return sent;
  }

  int size() {
    return values.length;
  }

  @Nullable Object get(int index) {
    return values[index];
  }

  boolean sameAs(NodeFields other) {
    return Arrays.equals(values, other.values);
  }

  List<SparkPlan> children() {
    List<SparkPlan> children = new ArrayList<>();
    for (Object value : values) {
      if (value instanceof SparkPlan child) {
        children.add(child);
      }
    }
    return children;
  }

  Object[] withChildren(List<SparkPlan> children) {
    Iterator<SparkPlan> next = children.iterator();
    return Arrays.stream(values)
        .map(value -> value instanceof SparkPlan ? next.next() : value)
        .toArray();
  }

  /** Calls the node's one public constructor, in the node's session and with its tags. */
  static SparkPlan copy(SparkPlan node, Object[] fields) {
    SparkPlan copy =
        node.session() == null
            ? construct(node, fields)
            : node.session().withActive(() -> construct(node, fields));
    copy.copyTagsFrom(node);
    return copy;
  }

  private static SparkPlan construct(SparkPlan node, Object[] fields) {
    Object[] arguments =
        Arrays.stream(fields)
            .map(value -> value instanceof Seq<?> seq ? Scala.list(seq) : value)
            .toArray();
    try {
      return (SparkPlan) node.getClass().getConstructors()[0].newInstance(arguments);
    } catch (InvocationTargetException e) {
      throw new IllegalStateException("Could not copy " + node.nodeName(), e.getCause());
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("Could not copy " + node.nodeName(), e);
    }
  }
}
