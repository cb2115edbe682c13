package io.evenkeel.engine.join;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.KeyedSchema;
import io.evenkeel.engine.batch.PartitionBuffer;
import io.evenkeel.engine.batch.RowHasher;
import io.evenkeel.engine.batch.SelectedRows;
import io.evenkeel.engine.memory.SpillFile;
import io.evenkeel.engine.memory.SpillSpace;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Moves the rows of one side of a join to disk, in a fixed amount of memory. */
final class Spiller {
  static final int FAN_OUT = 16;

  private final KeyedSchema schema;
  private final SpillSpace space;

  Spiller(KeyedSchema schema, SpillSpace space) {
    this.schema = schema;
    this.space = space;
  }

  /** The chosen rows of a table, as batches of ordinary size. */
  BatchSource select(Batch table, IntPredicate chosen) {
    Batch out = schema.newBatch();
    int[] rows = new int[Math.min(Batch.TARGET_ROWS, table.size())];
    return new BatchSource() {
      private BatchSource pending = BatchSource.EMPTY;
      private int next;

      @Override
      public @Nullable Batch next() {
        Batch batch = pending.next();
        if (batch != null) {
          return batch;
        }
        int count = 0;
        for (; next < table.size() && count < rows.length; next++) {
          if (chosen.test(next)) {
            rows[count++] = next;
          }
        }
        pending = new SelectedRows(table, rows, count, out);
        return pending.next();
      }
    };
  }

  SpillFile toFile(BatchSource source) {
    return space.writeFile(schema.kinds(), source);
  }

  /** Starts {@link #FAN_OUT} files, into which rows go by a hash of their key with that seed. */
  Partitions toPartitions(long seed) {
    return new Partitions(seed);
  }

  final class Partitions {
    private final List<SpillFile> files =
        Stream.generate(() -> space.newFile(schema.kinds())).limit(FAN_OUT).toList();
    private final PartitionBuffer buffer = new PartitionBuffer(schema.kinds(), FAN_OUT);
    private final int[] keys = schema.keyColumns();
    private final RowHasher hasher;
    private int nullKeys;

    private Partitions(long seed) {
      hasher = new RowHasher(keys, seed);
    }

    Partitions add(BatchSource source) {
      for (Batch batch = source.next(); batch != null; batch = source.next()) {
        long[] hashes = hasher.hash(batch);
        int[] partitions = new int[batch.size()];
        for (int row = 0; row < partitions.length; row++) {
          // NULL keys match nothing, so they can go anywhere, and need not pile up in one file.
          partitions[row] =
              batch.anyNull(keys, row)
                  ? Math.floorMod(nullKeys++, FAN_OUT)
                  : RowHasher.bucket(hashes[row], FAN_OUT);
        }
        buffer.add(batch, partitions);
        if (buffer.usedBytes() >= Batch.TARGET_BYTES) {
          flush();
        }
      }
      return this;
    }

    List<SpillFile> finish() {
      flush();
      files.forEach(SpillFile::finishWriting);
      return files;
    }

    private void flush() {
      for (Batch batch = buffer.drain(); batch != null; batch = buffer.drain()) {
        files.get(buffer.partition()).write(batch);
      }
    }
  }
}
