package io.evenkeel.engine.batch;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** A stream of batches. Each is valid only until the next call, and must not be changed. */
@FunctionalInterface
public interface BatchSource {
  BatchSource EMPTY = () -> null;

  /** The next batch, which is never empty, or null at the end and ever after. */
  @Nullable Batch next();

  /** Applies a function to each batch. */
  default BatchSource map(UnaryOperator<Batch> function) {
    return () -> {
      Batch batch = next();
      return batch == null ? null : function.apply(batch);
    };
  }

  /** A source that gives back a batch already taken from this one, and then the rest. */
  default BatchSource prepend(Batch first) {
    BatchSource rest = this;
    return new BatchSource() {
      private boolean firstTaken = first.size() == 0;

      @Override
      public @Nullable Batch next() {
        if (firstTaken) {
          return rest.next();
        }
        firstTaken = true;
        return first;
      }
    };
  }
}
