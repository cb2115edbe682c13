package io.evenkeel.engine.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.memory.SpillFile;
import java.util.List;

/**
 * A part of a {@link HashJoin} that is still to be done.
 *
 * @param files the spill files that its inputs read
 * @param depth how often its rows have been partitioned
 * @param inBlocks whether to go on in blocks if the build side does not fit; the probe side can
 *     then be opened again
 */
record Job(
    JoinOutput output,
    Side buildSide,
    Input build,
    Input probe,
    List<SpillFile> files,
    int depth,
    boolean inBlocks) {

  /** Rows that are opened only when their job starts. */
  interface Input {
    BatchSource open();
  }

  static Job ofStreams(JoinOutput output, Side buildSide, BatchSource left, BatchSource right) {
    Job buildingLeft = new Job(output, Side.LEFT, () -> left, () -> right, List.of(), 0, false);
    return buildSide == Side.LEFT ? buildingLeft : buildingLeft.reversed();
  }

  /** A job that builds on the smaller file. {@code first} holds the rows of {@code firstSide}. */
  static Job ofFiles(
      JoinOutput output, Side firstSide, SpillFile first, SpillFile second, int depth) {
    List<SpillFile> files = List.of(first, second);
    Job job = new Job(output, firstSide, first::read, second::read, files, depth, false);
    return first.usedBytes() <= second.usedBytes() ? job : job.reversed();
  }

  Side probeSide() {
    return buildSide.other();
  }

  Job reversed() {
    return new Job(output, probeSide(), probe, build, files, depth, inBlocks);
  }

  Job toBlocks() {
    return new Job(output, buildSide, build, probe, files, depth, true);
  }

  Job withOutput(JoinOutput newOutput) {
    return new Job(newOutput, buildSide, build, probe, files, depth, inBlocks);
  }

  Job continuedWith(BatchSource laterBlocks) {
    return new Job(output, buildSide, () -> laterBlocks, probe, files, depth, inBlocks);
  }
}
