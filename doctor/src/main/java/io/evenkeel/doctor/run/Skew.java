package io.evenkeel.doctor.run;

import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.history.Task;
import io.evenkeel.doctor.plan.Metric;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * The tasks of a stage that have far more to do than the others, and what waiting for them costs.
 * They are found by rows and bytes, so noise in the times cannot make a task hot.
 */
public final class Skew {
  /** As in Evenkeel's planner, up to this many times the typical task is ordinary unevenness. */
  public static final int FACTOR = 2;

  private static final int GLARING_FACTOR = 10;

  /** AQE may fill a coalesced task a little beyond its target. */
  private static final double COALESCING_SLACK = 1.1;

  /** Pieces beyond this change the replayed time by less than a thousandth. */
  private static final int MAX_REPLAYED_PIECES = 1024;

  private final StageRun stage;
  private final BitSet hot;
  private final Series millis;
  private final int worst;
  private final int partitions;

  private Skew(StageRun stage, BitSet hot, Series work, int partitions) {
    this.stage = stage;
    this.partitions = partitions;
    this.hot = hot;
    millis = projected(stage, work);
    worst = Series.of(stage.size(), task -> hot.get(task) ? work.get(task) + 1 : 0).largest();
  }

  /** The tasks that read or produce far more than is typical. */
  public static Optional<Skew> among(
      StageRun stage, List<InputRun> inputs, Series output, SparkSettings settings) {
    Series bytes = inputs.stream().map(InputRun::bytes).reduce(Series::plus).orElseThrow();
    Series work = inputs.stream().map(InputRun::rows).reduce(output, Series::plus);
    long written = inputs.stream().mapToLong(input -> input.exchanged(Metric.BYTES_WRITTEN)).sum();
    // A LIMIT reads a first partition or two, and those say nothing of what is typical.
    if (stage.size() == 0 || (stage.size() < 3 && 2 * bytes.sum() < written)) {
      return Optional.empty();
    }
    double mostBytes = FACTOR * (double) bytes.typical();
    double mostWork = FACTOR * (double) work.typical();
    if (inputs.stream().anyMatch(InputRun::isCoalesced)) {
      // A task of this size may just be many partitions, however small the other tasks are.
      double target =
          COALESCING_SLACK
              * (double) settings.coalescingTarget(Math.max(written, bytes.sum()), stage.slots());
      int largest = work.largest();
      double otherBytes = (double) (bytes.sum() - bytes.get(largest));
      double otherWork = (double) (work.sum() - work.get(largest));
      mostBytes = Math.max(mostBytes, target);
      mostWork =
          otherBytes == 0 ? Double.MAX_VALUE : Math.max(mostWork, target * otherWork / otherBytes);
    }
    BitSet hot = new BitSet();
    for (int task = 0; task < stage.size(); task++) {
      hot.set(task, bytes.get(task) > mostBytes || work.get(task) > mostWork);
    }
    int partitions = inputs.stream().mapToInt(InputRun::partitions).max().orElseThrow();
    return hot.isEmpty() ? Optional.empty() : Optional.of(new Skew(stage, hot, work, partitions));
  }

  public static Optional<Skew> of(StageRun stage, IntPredicate isHot, Series work) {
    BitSet hot = new BitSet();
    IntStream.range(0, stage.size()).filter(isHot).forEach(hot::set);
    return hot.isEmpty() ? Optional.empty() : Optional.of(new Skew(stage, hot, work, stage.size()));
  }

  public boolean isHot(int task) {
    return hot.get(task);
  }

  public int count() {
    return hot.cardinality();
  }

  /** The hot task with the most rows. */
  public int worst() {
    return worst;
  }

  /** Against the same work spread over all slots. */
  public long lostMillis() {
    return savedMillis(task -> Integer.MAX_VALUE);
  }

  /**
   * Whether it costs that much time, or would with more slots. On few slots the other tasks fill
   * the wait, as in a trial on a laptop, but no cluster could make the stage shorter than its task.
   */
  public boolean costsAtLeast(long leastMillis) {
    return lostMillis() >= leastMillis || (wouldSetThePace() && excessMillis() >= leastMillis);
  }

  /** What it would save to cut each hot task into that many. */
  public long savedMillis(IntUnaryOperator pieces) {
    int most = (int) Math.min(MAX_REPLAYED_PIECES, Math.max(2, 16L * stage.slots() / count()));
    long even =
        stage.replay(millis, task -> hot.get(task) ? Math.min(most, pieces.applyAsInt(task)) : 1);
    return Math.max(0, stage.replay(millis, task -> 1) - even);
  }

  /** The time of the worst task, in a sentence or two. */
  public String describeWait() {
    boolean isMasked = wouldSetThePace() && 2 * lostMillis() < excessMillis();
    return describeTime()
        + (isMasked
            ? " With more than %s, up to %s would be lost."
                .formatted(
                    Units.count(stage.slots(), "slot", "slots"), Units.duration(excessMillis()))
            : "");
  }

  /** It is half of the stage already, or far beyond an ordinary partition. */
  private boolean wouldSetThePace() {
    return 2 * millis.get(worst) >= stage.replay(millis, task -> 1)
        || millis.get(worst) > GLARING_FACTOR * (millis.get(worst) - excessMillis());
  }

  /** Over the time of an ordinary partition. */
  private long excessMillis() {
    long others = millis.sum() - hot.stream().mapToLong(millis::get).sum();
    return partitions > count() ? millis.get(worst) - others / (partitions - count()) : 0;
  }

  private String describeTime() {
    Task task = stage.tasks().get(worst);
    String time = Units.duration(task.millis());
    String others =
        stage.size() == 1
            ? "as the only task for " + Units.count(stage.slots(), "slot", "slots")
            : "against %s for a typical one of the stage's %s"
                .formatted(Units.duration(stage.millis().typical()), Units.count(stage.size()));
    String projection = " Its size and its whole time are inferred from the other tasks.";
    return switch (task.state()) {
      case SUCCEEDED -> "That task took %s, %s.".formatted(time, others);
      case RUNNING ->
          "That task is still running after %s, %s.%s".formatted(time, others, projection);
      case KILLED -> "That task was killed after %s, %s.%s".formatted(time, others, projection);
      case FAILED -> "That task failed after %s, %s.%s".formatted(time, others, projection);
    };
  }

  /** A task that has not finished would need at least the time for each row that the others did. */
  private static Series projected(StageRun stage, Series work) {
    double millisPerRow =
        IntStream.range(0, stage.size())
            .filter(task -> stage.tasks().get(task).succeeded() && work.get(task) > 0)
            .mapToDouble(
                task -> (double) stage.tasks().get(task).millis() / (double) work.get(task))
            .min()
            .orElse(0);
    return Series.of(
        stage.size(),
        index -> {
          Task task = stage.tasks().get(index);
          long expected = task.succeeded() ? 0 : (long) (millisPerRow * (double) work.get(index));
          return Math.max(task.millis(), expected);
        });
  }
}
