package io.evenkeel.engine.memory;

import io.evenkeel.engine.batch.Batch;
import io.evenkeel.engine.batch.BatchCodec;
import io.evenkeel.engine.batch.BatchSource;
import io.evenkeel.engine.batch.ColumnKind;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Batches on disk: written once, then read any number of times. A file with no rows is never
 * created.
 */
public final class SpillFile {
  private final List<ColumnKind> kinds;
  private final SpillSpace space;
  private final Supplier<ScratchFile> files;

  private @Nullable ScratchFile file;
  private @Nullable DataOutputStream out;
  private int batches;
  private long usedBytes;
  private long maxBatchBytes;

  SpillFile(List<ColumnKind> kinds, SpillSpace space, Supplier<ScratchFile> files) {
    this.kinds = kinds;
    this.space = space;
    this.files = files;
  }

  /** The size of the rows in memory. */
  public long usedBytes() {
    return usedBytes;
  }

  /** The memory of one reader: the largest batch encoded, and decoded into arrays that double. */
  public long getReaderBytes() {
    return 3 * maxBatchBytes;
  }

  /** Appends a batch that is not empty and has exactly this file's columns. */
  public void write(Batch batch) {
    byte[] encoded = space.codec().encode(batch);
    try {
      if (out == null) {
        file = files.get();
        out = space.track(this, new DataOutputStream(file.openForWriting()));
      }
      out.writeInt(encoded.length);
      out.write(encoded);
    } catch (IOException e) {
      throw failure("write", e);
    }
    batches++;
    maxBatchBytes = Math.max(maxBatchBytes, batch.usedBytes());
    usedBytes += batch.usedBytes();
    space.countSpilled(batch.usedBytes());
  }

  public void finishWriting() {
    if (out != null) {
      close(out, "write");
      out = null;
    }
  }

  public BatchSource read() {
    if (file == null) {
      return BatchSource.EMPTY;
    }
    try {
      return new Reader(space.track(this, new DataInputStream(file.openForReading())));
    } catch (IOException e) {
      throw failure("read", e);
    }
  }

  void deleteFile() {
    if (file != null) {
      file.delete();
    }
  }

  private void close(Closeable stream, String action) {
    space.untrack(stream);
    try {
      stream.close();
    } catch (IOException e) {
      throw failure(action, e);
    }
  }

  private UncheckedIOException failure(String action, IOException cause) {
    return new UncheckedIOException(
        "Evenkeel could not %s the spill file %s: %s".formatted(action, file, cause.getMessage()),
        cause);
  }

  private final class Reader implements BatchSource {
    private final DataInputStream in;
    private final BatchCodec codec = new BatchCodec();
    private final Batch batch = new Batch(kinds);
    private byte[] encoded = new byte[0];
    private int remaining = batches;

    Reader(DataInputStream in) {
      this.in = in;
    }

    @Override
    public @Nullable Batch next() {
      if (remaining == 0) {
        return null;
      }
      try {
        int length = in.readInt();
        if (encoded.length < length) {
          encoded = new byte[length];
        }
        in.readFully(encoded, 0, length);
      } catch (IOException e) {
        throw failure("read", e);
      }
      if (--remaining == 0) {
        close(in, "read");
      }
      codec.decode(encoded, batch);
      return batch;
    }
  }
}
