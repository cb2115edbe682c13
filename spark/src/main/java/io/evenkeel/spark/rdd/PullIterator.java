package io.evenkeel.spark.rdd;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;

/** An iterator over a function that gives null at the end. It never reads ahead of a request. */
public final class PullIterator<T> implements Iterator<T> {
  /** Gives the next element, or null at the end. */
  public interface Producer<T> {
    @Nullable T next();
  }

  private final Producer<T> producer;
  private @Nullable T next;
  private boolean ended;

  /** The other way round, for the engine. */
  public static BatchSource sourceOf(Iterator<Batch> batches) {
    return () -> batches.hasNext() ? batches.next() : null;
  }

  public PullIterator(Producer<T> producer) {
    this.producer = producer;
  }

  @Override
  public boolean hasNext() {
    if (next == null && !ended) {
      next = producer.next();
      ended = next == null;
    }
    return !ended;
  }

  @Override
  public T next() {
    T result = hasNext() ? next : null;
    if (result == null) {
      throw new NoSuchElementException();
    }
    next = null;
    return result;
  }
}
