package io.evenkeel.testing;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.MetadataFetchFailedException;
import org.apache.spark.unsafe.Platform;

/** The seeded faults that {@link UnreliableShuffleManager} injects into one action, with counts. */
public final class ShuffleFaults {
  public enum Fault {
    /** Each read gets its own permutation of the records, also within one map task's block. */
    REORDER_RECORDS,

    /** A map range that ends at {@code Integer.MAX_VALUE} reads every map task, as in Celeborn. */
    IGNORE_OPEN_MAP_RANGE,

    /**
     * A task in the second half of a stage unregisters the map output that its stage has read, and
     * throws a fetch failure. The map tasks then rerun after earlier reduce tasks have finished.
     */
    LOSE_MAP_OUTPUT
  }

  /** The blocks that one reader asks for. Both ends are exclusive. */
  record Read(
      int shuffleId, int startMapIndex, int endMapIndex, int startPartition, int endPartition) {}

  /** Below Spark's limit of four consecutive failed attempts of a stage. */
  private static final int DEFAULT_MAX_LOSSES = 3;

  /** With two task slots, a task with this index starts only after another has finished. */
  private static final int MIN_FAILING_PARTITION = 2;

  private static final ShuffleFaults NONE = new ShuffleFaults(0);
  private static volatile ShuffleFaults active = NONE;

  private final long seed;
  private final Set<Fault> faults;
  private final Map<Fault, Integer> counts = new EnumMap<>(Fault.class);
  private final Map<Read, Integer> readCounts = new HashMap<>();
  private final Map<Integer, Set<Integer>> shuffleIdsByStage = new HashMap<>();
  private final Set<Integer> failedStageIds = new HashSet<>();
  private int maxLosses = DEFAULT_MAX_LOSSES;

  public ShuffleFaults(long seed, Fault... faults) {
    this.seed = seed;
    this.faults = Set.of(faults);
  }

  public static ShuffleFaults createAll(long seed) {
    return new ShuffleFaults(seed, Fault.values());
  }

  /** Sets how many stages lose their input, each once, in the order in which they run. */
  public synchronized ShuffleFaults limitLosses(int maxLosses) {
    this.maxLosses = maxLosses;
    return this;
  }

  /** Runs {@code action} with these faults in every shuffle read of the JVM. */
  public <T> T injectDuring(Supplier<T> action) {
    assertThat(SparkEnv.get().conf().get("spark.shuffle.manager", "sort"))
        .as("spark.shuffle.manager, which UnreliableShuffleManager.SETTINGS sets")
        .isEqualTo(UnreliableShuffleManager.class.getName());
    ShuffleFaults previous = active;
    active = this;
    try {
      return action.get();
    } finally {
      active = previous;
    }
  }

  /**
   * How often {@code fault} changed a read. {@link Fault#IGNORE_OPEN_MAP_RANGE} changes only an
   * open range that starts above 0, so its count is 0 for a correct reader.
   */
  public synchronized int getCount(Fault fault) {
    return counts.getOrDefault(fault, 0);
  }

  static ShuffleFaults getActive() {
    return active;
  }

  boolean includes(Fault fault) {
    return faults.contains(fault);
  }

  synchronized int resolveStartMapIndex(Read read) {
    if (includes(Fault.IGNORE_OPEN_MAP_RANGE)
        && read.startMapIndex() > 0
        && read.endMapIndex() == Integer.MAX_VALUE) {
      counts.merge(Fault.IGNORE_OPEN_MAP_RANGE, 1, Integer::sum);
      return 0;
    }
    return read.startMapIndex();
  }

  synchronized void reorderRecords(Read read, List<?> records) {
    if (records.size() < 2) {
      return;
    }
    int readCount = readCounts.merge(read, 1, Integer::sum);
    // The shuffle id is left out of the seed, since it depends on which tests ran before.
    Collections.shuffle(
        records, new Random(Objects.hash(seed, read.startMapIndex(), read.startPartition())));
    // Unlike a second random permutation, a rotation is sure to differ from the previous read.
    Collections.rotate(records, readCount * (records.size() / 2));
    counts.merge(Fault.REORDER_RECORDS, 1, Integer::sum);
  }

  synchronized void loseMapOutputIfDue(Read read, TaskContext task) {
    if (!includes(Fault.LOSE_MAP_OUTPUT)) {
      return;
    }
    Set<Integer> shuffleIds =
        shuffleIdsByStage.computeIfAbsent(task.stageId(), stageId -> new HashSet<>());
    shuffleIds.add(read.shuffleId());
    int firstFailingPartition =
        Math.min(
            task.numPartitions() - 1, Math.max(MIN_FAILING_PARTITION, task.numPartitions() / 2));
    if (task.partitionId() < firstFailingPartition
        || task.stageAttemptNumber() > 0
        || failedStageIds.size() >= maxLosses
        || !failedStageIds.add(task.stageId())) {
      return;
    }
    MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    for (int shuffleId : shuffleIds) {
      tracker.unregisterAllMapAndMergeOutput(shuffleId);
    }
    counts.merge(Fault.LOSE_MAP_OUTPUT, 1, Integer::sum);
    Platform.throwException(
        new MetadataFetchFailedException(
            read.shuffleId(), read.startPartition(), "Injected loss of map output for " + read));
  }
}
