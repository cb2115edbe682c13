package io.evenkeel.core.plan;

import io.evenkeel.core.decision.Reason;
import java.io.Serializable;
import java.util.List;

/** How an operator's tasks cover the partition ranges of its stage. */
public interface Layout extends Serializable {
  /** For each partition range, the indexes of its tasks. Every range has at least one. */
  List<List<Integer>> tasksByRange();

  /** Whether some range has several tasks. */
  boolean scattersKeys();

  Reason reason();

  /** How many partition ranges were split. */
  int skewedPartitions();

  /** The tasks that those became. */
  int splits();

  /** Estimated rows that are read more than once. */
  long copiedRows();
}
