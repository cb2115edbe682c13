package io.evenkeel.doctor.causes;

import io.evenkeel.core.join.Side;
import io.evenkeel.doctor.diagnosis.Cause;
import io.evenkeel.doctor.diagnosis.Finding;
import io.evenkeel.doctor.diagnosis.Fix;
import io.evenkeel.doctor.diagnosis.Units;
import io.evenkeel.doctor.fix.SimpleFixes;
import io.evenkeel.doctor.history.SparkSettings;
import io.evenkeel.doctor.run.InputRun;
import io.evenkeel.doctor.run.JoinRun;
import io.evenkeel.doctor.run.Series;
import io.evenkeel.doctor.run.StageRun;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A join stage whose ordinary tasks do not fit in memory. A hot task's spill is part of its skew.
 */
final class Spill {
  /** To write a byte of rows to disk, read it back and merge it. */
  private static final double MILLIS_PER_BYTE = 0.000003;

  private static final double MOST_SHARE = 0.5;

  private Spill() {}

  static Optional<Finding> find(JoinRun run) {
    StageRun stage = run.stage();
    Series spilled = stage.series(task -> task.usage().memorySpillBytes());
    long onDisk = stage.series(task -> task.usage().diskSpillBytes()).sum();
    long spilling =
        stage.tasks().stream().filter(task -> task.usage().diskSpillBytes() > 0).count();
    InputRun input = run.input(run.largerSide());
    if (2 * spilling < stage.size() || onDisk == 0 || input.shuffle().isEmpty()) {
      return Optional.empty();
    }
    long peak = Math.max(1, stage.series(task -> task.usage().peakMemoryBytes()).median());
    // With room to spare, since the memory at hand varies with what the other tasks hold.
    long divisor = 2 * (long) Math.ceil(1 + (double) spilled.median() / (double) peak);
    long taskBytes = run.input(Side.LEFT).bytes().plus(run.input(Side.RIGHT).bytes()).median();
    Map<String, String> settings = new LinkedHashMap<>();
    long partitions = Math.max(input.partitions(), divisor * stage.size());
    settings.put(SparkSettings.PARTITIONS, String.valueOf(partitions));
    settings.put(
        SparkSettings.ADVISORY,
        SimpleFixes.size(Math.min(run.settings().advisoryBytes(), taskBytes / divisor)));
    double lost =
        Math.min(
            MOST_SHARE * (double) stage.ownMillis(),
            MILLIS_PER_BYTE * (double) spilled.sum() / Math.min(stage.slots(), stage.size()));
    String evidence =
        "%s of %s tasks spill, %s of rows in all, which take %s on disk. A typical task has %s of memory."
            .formatted(
                Units.count(spilling),
                Units.count(stage.size()),
                Units.bytes(spilled.sum()),
                Units.bytes(onDisk),
                Units.bytes(peak));
    Fix fix = SimpleFixes.settings("Make the tasks %s times smaller.".formatted(divisor), settings);
    return Optional.of(
        Finding.of(Cause.SPILL, (long) lost, evidence, List.of(fix.saving(lost)))
            .with("diskBytes", onDisk));
  }
}
