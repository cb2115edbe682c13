package io.evenkeel.spark.exchange;

import io.evenkeel.core.statistics.KeyPrint;
import io.evenkeel.core.statistics.MapCounter;
import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.PartitionBuffer;
import io.evenkeel.engine.batch.Router;
import io.evenkeel.engine.batch.RowHasher;
import io.evenkeel.engine.memory.MemoryReservation;
import io.evenkeel.spark.interop.ShuffleRecord;
import io.evenkeel.spark.memory.TaskReservation;
import io.evenkeel.spark.rdd.PullIterator;
import java.util.Iterator;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * One map task of a shuffle. It routes packed rows into a buffer, and whenever that is full or
 * memory is short, empties it as encoded batches of one partition each. It counts as it goes.
 */
final class MapWriter {
  /** Aims at batches large enough that the cost for each one does not matter. */
  private static final long BUFFER_BYTES_PER_PARTITION = 160 << 10;

  private static final long MAX_BUFFER_BYTES = 32 << 20;

  private final MapSide side;
  private final KeyedSchema schema;
  private final int[] keys;
  private final Router router;
  private final Iterator<Batch> input;
  private final MemoryReservation memory;
  private final long bufferLimit;
  private final MapCounter counter;
  private final RowHasher keyHasher;
  private final PartitionChecksums checksums;
  private final int[] recordCounts;
  private final BatchCodec codec = new BatchCodec();
  private final int[] partitionOfRow = new int[Batch.TARGET_ROWS];

  private PartitionBuffer buffer;
  private int nextSample;

  MapWriter(MapSide side, Iterator<Batch> input, int mapIndex, TaskContext task) {
    this.side = side;
    memory = TaskReservation.of(task);
    schema = side.schema();
    router = side.routing().newRouter(mapIndex);
    keys = schema.keyColumns();
    bufferLimit = Math.min(MAX_BUFFER_BYTES, side.partitionsPerTask() * BUFFER_BYTES_PER_PARTITION);
    counter = new MapCounter(mapIndex, side.partitions() + 1);
    keyHasher = schema.keyPrintHasher();
    checksums = new PartitionChecksums(schema.kinds().size(), side.partitions() + 1);
    recordCounts = new int[side.partitions() + 1];
    buffer = newBuffer();
    this.input =
        side.combiner() == null
            ? input
            : side.combiner().apply(checksumUnmerged(input), mapIndex, task);
  }

  @Nullable ShuffleRecord next() {
    Batch batch = buffer.drain();
    if (batch == null) {
      fill();
      batch = buffer.drain();
    }
    if (batch == null) {
      side.statistics().add(counter.summarize());
      dropBuffer();
      return null;
    }
    int partition = buffer.partition();
    counter.countBatch(partition, batch.size(), batch.usedBytes());
    return new ShuffleRecord(
        partition,
        recordCounts[partition]++,
        batch.size(),
        codec.encode(batch),
        checksums.takeSum(partition));
  }

  private void fill() {
    if (memory.isRevoked()) {
      dropBuffer();
    }
    boolean room = true;
    while (room && input.hasNext()) {
      Batch batch = input.next();
      router.route(batch, partitionOfRow);
      sampleKeys(batch);
      if (side.checksums() && side.combiner() == null) {
        checksums.addRows(batch, partitionOfRow);
      }

      buffer.add(batch, partitionOfRow);
      // The next batch is taken to be like this one. The first megabyte needs no reservation.
      long nextBytes = buffer.retainedBytesWith(batch);
      room =
          buffer.usedBytes() < Math.max(bufferLimit, Batch.TARGET_BYTES)
              && (nextBytes <= Batch.TARGET_BYTES || memory.tryGrowTo(nextBytes));
    }
  }

  private void sampleKeys(Batch batch) {
    for (; nextSample < batch.size(); nextSample += counter.nextGap()) {
      if (keys.length > 0 && !batch.anyNull(keys, nextSample)) {
        long hash = keyHasher.hash(batch, nextSample, 1)[0];
        counter.sample(KeyPrint.of(partitionOfRow[nextSample], hash));
      }
    }
    nextSample -= batch.size();
  }

  /**
   * Which rows merge depends on their order and on memory, so the checksum is of the rows before
   * merging. Each of them reaches a later record of its partition, which carries its hash.
   */
  private Iterator<Batch> checksumUnmerged(Iterator<Batch> unmerged) {
    BatchSource checksummed =
        PullIterator.sourceOf(unmerged)
            .map(batch -> {
              router.route(batch, partitionOfRow);
              checksums.addRows(batch, partitionOfRow);
              return batch;
            });
    return side.checksums() ? new PullIterator<>(checksummed::next) : unmerged;
  }

  private void dropBuffer() {
    buffer = newBuffer();
    memory.release();
  }

  private PartitionBuffer newBuffer() {
    return new PartitionBuffer(schema.kinds(), side.partitions() + 1);
  }
}
