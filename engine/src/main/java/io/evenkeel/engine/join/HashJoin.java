package io.evenkeel.engine.join;

import io.evenkeel.core.join.JoinOutput;
import io.evenkeel.core.join.Side;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.memory.MemoryReservation;
import io.evenkeel.engine.memory.SpillFile;
import io.evenkeel.engine.memory.SpillSpace;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Joins two streams of batches on equal keys, in whatever memory it is granted.
 *
 * <p>The work is a stack of {@link Job}s, at first only one. A job loads its build side and streams
 * the other past it. When memory is short, a job turns into smaller ones:
 *
 * <ul>
 *   <li><b>Partition.</b> Both sides go to disk by a hash of the key, and each pair of files is a
 *       job that builds on the smaller. That also deals with a key that is huge on one side.
 *   <li><b>Blocks.</b> If partitioning did not shrink a job, one key is huge on both sides. The
 *       build side is loaded a block at a time, and the other is read again for each. A block
 *       cannot tell whether a probe row matches elsewhere, so those rows are judged by a second job
 *       with the roles swapped.
 *   <li><b>Evict.</b> If the memory is revoked while probing, the table and the remaining probe
 *       rows go to disk as new jobs.
 * </ul>
 *
 * <p>Only the table grows with the data. Everything else is a few batches.
 */
public final class HashJoin implements AutoCloseable {
  /** Partitioning is repeated only on a job that it has shrunk to at most this share. */
  private static final double USEFUL_SHRINK = 0.75;

  private final JoinSetup setup;
  private final MemoryReservation memory;
  private final SpillSpace spillSpace;
  private final Matches matches;
  private final Deque<Job> jobs = new ArrayDeque<>();

  private @Nullable Probing probing;
  private long reservedBytes;
  private long peakBytes;

  /** A job whose build side is in memory. */
  private record Probing(Job job, Probe probe) {}

  public HashJoin(JoinSetup setup, MemoryReservation memory, SpillSpace spillSpace) {
    this.setup = setup;
    this.memory = memory;
    this.spillSpace = spillSpace;
    matches =
        new Matches(setup.limits().outputRows(), setup.left().newBatch(), setup.right().newBatch());
  }

  /** Gives the join its input. Nothing is read before {@link #advance}. */
  public void start(JoinOutput output, BatchSource left, BatchSource right, Side buildSide) {
    jobs.push(Job.ofStreams(output, buildSide, left, right));
  }

  /** Refills {@link #matches()}, perhaps with no rows. Returns false when the join is complete. */
  public boolean advance() {
    while (true) {
      if (probing == null) {
        Job job = jobs.poll();
        if (job == null) {
          return false;
        }
        probing = load(job);
      } else if (reservedBytes > 0 && memory.isRevoked()) {
        if (probing.probe().finishBegunRows()) {
          return true;
        }
        evict(probing.job(), probing.probe());
        probing = null;
      } else if (probing.probe().advance()) {
        return true;
      } else {
        probing = null;
      }
      if (probing == null) {
        releaseFinishedJob();
      }
    }
  }

  /** The same object throughout. */
  public Matches matches() {
    return matches;
  }

  public long peakBytes() {
    return peakBytes;
  }

  /** Frees all memory and files, also in the middle of the join. */
  @Override
  public void close() {
    jobs.clear();
    probing = null;
    releaseFinishedJob();
  }

  /** Loads the build side, or replaces the job by smaller ones and returns null. */
  private @Nullable Probing load(Job job) {
    // Whatever computes the probe side takes its memory first, while we can still plan around it.
    BatchSource probeRows = job.probe().open();
    Batch firstProbeBatch = probeRows.next();
    if (firstProbeBatch == null) {
      Batch nothing = setup.schema(job.probeSide()).newBatch();
      return job.output().emitsUnmatched(job.buildSide())
          ? probe(job.reversed(), nothing, job.build().open())
          : null;
    }
    probeRows = probeRows.prepend(firstProbeBatch);

    Batch table = setup.schema(job.buildSide()).newBatch();
    BatchSource buildRows = job.build().open();
    for (Batch batch = buildRows.next(); batch != null; batch = buildRows.next()) {
      if (!reserveFor(table, batch) && table.size() > 0) {
        if (job.inBlocks()) {
          return probeBlock(job, table, buildRows.prepend(batch), probeRows);
        }
        partition(job, table, buildRows.prepend(batch), probeRows);
        return null;
      }
      table.append(batch);
    }
    return probe(job, table, probeRows);
  }

  private Probing probe(Job job, Batch table, BatchSource probeRows) {
    return new Probing(
        job, new Probe(setup, job.output(), job.buildSide(), table, probeRows, matches));
  }

  private boolean reserveFor(Batch table, Batch extra) {
    long bytes = table.retainedBytesWith(extra, setup.indexBytesPerRow());
    if (bytes > setup.limits().unreservedBytes()) {
      if (bytes > setup.limits().maxTableBytes() || !memory.tryGrowTo(bytes)) {
        return false;
      }
      reservedBytes = bytes;
    }
    peakBytes = Math.max(peakBytes, bytes);
    return true;
  }

  private void partition(Job job, Batch table, BatchSource buildRows, BatchSource probeRows) {
    int depth = job.depth() + 1;
    Spiller buildSpiller = spiller(job.buildSide());
    Spiller.Partitions buildPartitions =
        buildSpiller.toPartitions(depth).add(buildSpiller.select(table, row -> true));
    discard(table, job.buildSide());
    List<SpillFile> builds = buildPartitions.add(buildRows).finish();
    List<SpillFile> probes = spiller(job.probeSide()).toPartitions(depth).add(probeRows).finish();

    long smallerSide = Math.min(usedBytes(builds), usedBytes(probes));
    for (int i = 0; i < Spiller.FAN_OUT; i++) {
      Job part = Job.ofFiles(job.output(), job.buildSide(), builds.get(i), probes.get(i), depth);
      long smallerPart = Math.min(builds.get(i).usedBytes(), probes.get(i).usedBytes());
      jobs.push(smallerPart <= USEFUL_SHRINK * smallerSide ? part : part.toBlocks());
    }
  }

  private @Nullable Probing probeBlock(
      Job job, Batch block, BatchSource laterBlocks, BatchSource probeRows) {
    Side probeSide = job.probeSide();
    if (job.output().judges(probeSide)) {
      jobs.push(job.reversed().withOutput(job.output().onlyJudging(probeSide)));
    }
    Job blockJob = job.withOutput(job.output().withoutJudging(probeSide));
    if (blockJob.output().isEmpty()) {
      return null;
    }
    jobs.push(blockJob.continuedWith(laterBlocks));
    return probe(blockJob, block, probeRows);
  }

  private void evict(Job job, Probe probe) {
    Side buildSide = job.buildSide();
    Spiller spiller = spiller(buildSide);
    Batch table = probe.build();
    // Every build row may still pair up, but only the unsettled ones may still be judged.
    JoinOutput pairing = job.output().withoutJudging(buildSide);
    JoinOutput judging = job.output().onlyJudging(buildSide);
    SpillFile all = spiller.toFile(spiller.select(table, row -> !pairing.isEmpty()));
    SpillFile unsettled =
        spiller.toFile(spiller.select(table, row -> !judging.isEmpty() && !probe.isSettled(row)));
    discard(table, buildSide);

    Batch scratch = setup.schema(job.probeSide()).newBatch();
    SpillFile probeRows = spiller(job.probeSide()).toFile(probe.remainingProbeRows(scratch));
    jobs.push(Job.ofFiles(pairing, buildSide, all, probeRows, job.depth()));
    jobs.push(Job.ofFiles(judging, buildSide, unsettled, probeRows, job.depth()));
  }

  /** Frees a table that is on disk now, although frames up the stack still refer to it. */
  private void discard(Batch table, Side side) {
    table.swap(setup.schema(side).newBatch());
    releaseMemory();
  }

  private void releaseMemory() {
    memory.release();
    reservedBytes = 0;
  }

  private void releaseFinishedJob() {
    matches.size = 0;
    matches.bind(setup.left().newBatch(), setup.right().newBatch());
    if (setup.condition() != null) {
      setup.condition().bind(matches.batch(Side.LEFT), matches.batch(Side.RIGHT));
    }
    releaseMemory();
    Set<SpillFile> needed = new HashSet<>();
    jobs.forEach(job -> needed.addAll(job.files()));
    spillSpace.deleteAllBut(needed);
  }

  private Spiller spiller(Side side) {
    return new Spiller(setup.schema(side), spillSpace);
  }

  private static long usedBytes(List<SpillFile> files) {
    return files.stream().mapToLong(SpillFile::usedBytes).sum();
  }
}
