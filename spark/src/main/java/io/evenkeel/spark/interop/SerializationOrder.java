package io.evenkeel.spark.interop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Bounds the stack depth of Java serialization, which recurses through a task's RDDs and plan
 * nodes. Each of our operators has more of those than Spark's, so a long chain would overflow the
 * stack where Spark's does not. A stream refers to an object that it has already written by a
 * handle, so writing inputs before their consumers ends the recursion early.
 */
final class SerializationOrder {
  /** The most nodes that one recursion passes. A smaller graph is written as it is. */
  private static final int INTERVAL = 32;

  private SerializationOrder() {}

  /** The nodes to write before {@code root}, in that order. */
  static <T> List<T> listPredecessors(T root, Function<T, List<T>> getInputs) {
    List<T> postOrder = new ArrayList<>();
    visitNode(root, getInputs, Collections.newSetFromMap(new IdentityHashMap<>()), postOrder);
    return IntStream.iterate(
            INTERVAL, index -> index < postOrder.size() - 1, index -> index + INTERVAL)
        .mapToObj(postOrder::get)
        .toList();
  }

  private static <T> void visitNode(
      T node, Function<T, List<T>> getInputs, Set<T> visited, List<T> postOrder) {
    if (visited.add(node)) {
      for (T input : getInputs.apply(node)) {
        visitNode(input, getInputs, visited, postOrder);
      }
      postOrder.add(node);
    }
  }
}
